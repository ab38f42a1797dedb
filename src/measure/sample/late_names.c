#include "measure/sample/late_names.h"

#include "symbol/symbolizer.h"

#define NAMED_EARLY                                                                             \
	"some generated code has no name, so its functions may be under-counted: only 256 MiB " \
	"of samples can wait for a runtime to write its jitdump file; sample less often"

static enum pmuinfo_status send_held(struct late_names *filter, const char *if_unnamed,
				     struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	for (size_t i = 0; !status && i < filter->held.count; i++) {
		struct sample *sample = &filter->held.items[i];

		status = symbolizer_name_late(filter->symbolizer, sample, if_unnamed, err)
				 ?: record_put(filter->next,
					       &(struct record){ RECORD_SAMPLE, .sample = sample },
					       err);
	}
	filter->held.count = filter->held_bytes = 0;
	arena_free(&filter->arena);
	return status;
}

static bool hold(struct late_names *filter, struct sample sample)
{
	size_t frames_bytes = sample.n_addresses * sizeof(const struct frame *);
	size_t addresses_bytes = sample.n_addresses * sizeof(uint64_t);

	sample.frames = arena_copy(&filter->arena, sample.frames, frames_bytes);
	sample.addresses = arena_copy(&filter->arena, sample.addresses, addresses_bytes);
	filter->held_bytes += sizeof(sample) + frames_bytes + addresses_bytes;
	return !filter->arena.failed && array_append(&filter->held, sample);
}

static enum pmuinfo_status put(struct record_sink *sink, const struct record *record,
			       struct pmuinfo_error *err)
{
	struct late_names *filter = container_of(sink, struct late_names, sink);
	enum pmuinfo_status status = record_put(filter->next, record, err);

	if (status || record->kind != RECORD_SAMPLE || record->sample->naming != NAMING_PUT_OFF)
		return status;
	if (!hold(filter, *record->sample))
		return error_no_memory(err);
	return filter->held_bytes < LATE_NAMES_MAX_BYTES ? PMUINFO_OK
							 : send_held(filter, NAMED_EARLY, err);
}

static enum pmuinfo_status finish(struct record_sink *sink, struct pmuinfo_error *err)
{
	struct late_names *filter = container_of(sink, struct late_names, sink);

	return send_held(filter, NULL, err) ?: record_sink_finish(filter->next, err);
}

void late_names_init(struct late_names *filter, struct record_sink *symbolizer,
		     struct record_sink *next)
{
	*filter = (struct late_names){ .sink = { .put = put, .finish = finish },
				       .next = next,
				       .symbolizer = symbolizer };
}

void late_names_release(struct late_names *filter)
{
	array_free(&filter->held);
	arena_free(&filter->arena);
}
