/* A recording again, with its stacks unwound. */
#include "cli/convert/convert.h"
#include "format/perfdata/writer.h"

static enum pmuinfo_status new_recording(struct pipeline *pipeline, struct record_sink **out,
					 struct pmuinfo_error *err)
{
	if (pipeline->inputs.paths->count > 1)
		return error_set(err, PMUINFO_ERR_INVALID, 0,
				 "a perf.data holds one recording; merge several into pprof");
	pipeline->inputs.symbols.no_names = true;
	return perfdata_writer_new(pipeline->output.file, out, err);
}

const struct result convert_to_perf_data[] = {
	{ CONTENT_SAMPLES, .sink_new = new_recording },
	{ 0 },
};
