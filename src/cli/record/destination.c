#include "cli/record/destination.h"

#include <sys/stat.h>

#include "base/text.h"
#include "cli/message.h"
#include "cli/output_guard.h"
#include "cli/target.h"
#include "cli/writers.h"

enum pmuinfo_status destinations_choose(struct destinations *to, const struct args *args,
					const struct rank *rank, struct arena *arena,
					struct pmuinfo_error *err)
{
	enum pmuinfo_status status = outputs_choose(&to->outputs, args, FORMAT_PERF_DATA, err);

	for (size_t i = 0; !status && i < to->outputs.count; i++) {
		struct output *output = &to->outputs.items[i];

		if (!output->path && output->format != FORMAT_PERF_DATA)
			return error_set(err, PMUINFO_ERR_INVALID, 0, "--format %s needs -o FILE",
					 format_name(output->format));
		output->path = output->path ?: DESTINATION_RECORDED;
		status = target_name_output(output, rank, arena, err)
				 ?: output_guard_command(output, &args->operands, err);
	}
	return status;
}

bool destinations_take_stdout(const struct destinations *to)
{
	for (size_t i = 0; i < to->outputs.count; i++)
		if (text_equal(to->outputs.items[i].path, "-"))
			return true;
	return false;
}

bool destinations_need_names(const struct destinations *to)
{
	for (size_t i = 0; i < to->outputs.count; i++)
		if (to->outputs.items[i].format != FORMAT_PERF_DATA)
			return true;
	return false;
}

static bool displaces_file(const struct output *output)
{
	struct stat status;

	return output->format == FORMAT_PERF_DATA && !text_equal(output->path, "-") &&
	       (stat(output->path, &status) != 0 || S_ISREG(status.st_mode));
}

static enum pmuinfo_status open_one(struct destinations *to, struct output *output,
				    struct pmuinfo_error *err)
{
	static const struct report_options defaults;
	bool streams = output->format == FORMAT_PERF_DATA;
	unsigned int flags = streams ? OUTFILE_STREAM | OUTFILE_BACKUP : OUTFILE_KEEP;
	enum pmuinfo_status status = output_open(output, OUTFILE_PRIVATE | flags, err);
	struct record_sink *writer = NULL;

	if (!status)
		status = writer_sink_new(
			writer_find(output->format, FOR_RECORD, CONTENT_SAMPLES, &defaults),
			output_result(output, &defaults), &writer, err);
	if (!writer)
		return status;
	to->opened[to->writers.count] = output;
	tee_add(&to->writers, writer);
	return status;
}

enum pmuinfo_status destinations_open(struct destinations *to, bool displacing,
				      struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	for (size_t i = 0; !status && i < to->outputs.count; i++) {
		struct output *output = &to->outputs.items[i];

		if (!output->file && (displacing || !displaces_file(output)))
			status = open_one(to, output, err);
	}
	return status;
}

void destinations_withdraw(struct destinations *to)
{
	for (size_t i = 0; i < to->outputs.count; i++)
		outfile_withdraw(to->outputs.items[i].file);
}

enum pmuinfo_status destinations_commit(struct destinations *to, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	for (size_t i = 0; i < to->writers.count; i++) {
		struct pmuinfo_error failure = to->writers.failures[i];

		if (failure.status || output_commit(to->opened[i], &failure))
			status = outputs_add_failure(status, &failure, err);
	}
	return status;
}

static void tell(const struct output *output)
{
	struct buffer advice = { 0 };
	struct stat file;

	if (text_equal(output->path, "-") || stat(output->path, &file) || !S_ISREG(file.st_mode))
		return;
	if (output->format != FORMAT_HTML) {
		buffer_add_text(&advice, "; read it with: pmuinfo report ");
		text_add_shell_word(&advice, output->path);
	}
	message_note("wrote %s (%s)%s", output->path, number_size((double)file.st_size).text,
		     buffer_text(&advice));
	buffer_free(&advice);
}

void destinations_tell(const struct destinations *to)
{
	for (size_t i = 0; i < to->outputs.count; i++)
		tell(&to->outputs.items[i]);
}

void destinations_release(struct destinations *to)
{
	for (size_t i = 0; i < to->writers.count; i++)
		record_sink_free(to->writers.next[i]);
	outputs_release(&to->outputs);
}
