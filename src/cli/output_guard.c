#include "cli/output_guard.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "codec/input.h"
#include "host/io/command_word.h"
#include "host/io/place.h"

static bool has_file(const struct output *output)
{
	return output->path && !text_equal(output->path, "-") &&
	       !text_after(output->path, "/dev/fd/") && !text_after(output->path, "/dev/std");
}

static enum pmuinfo_status check_not_input(const struct output *output, const struct stat *input,
					   struct pmuinfo_error *err)
{
	if (!output->path || text_equal(output->path, "-") || !place_is_file(output->path, input))
		return PMUINFO_OK;
	return error_set(err, PMUINFO_ERR_INVALID, 0,
			 "'%s' is an input, and the result would replace it", output->path);
}

static bool stat_input(const char *path, struct stat *out)
{
	char inner[PATH_MAX];

	if (text_equal(path, "-"))
		return fstat(STDIN_FILENO, out) == 0;
	return stat(input_main_file(text_after(path, "file://") ?: path, inner), out) == 0;
}

struct audience output_guard_audience(const struct strings *paths)
{
	struct audience audience = { AUDIENCE_ALL };
	struct stat input;

	array_for_each(path, paths)
		if (stat_input(*path, &input))
			audience_narrow(&audience, &input);
	return audience;
}

enum pmuinfo_status output_guard_input(struct output *output, const char *path,
				       struct pmuinfo_error *err)
{
	struct stat input;

	if (!stat_input(path, &input))
		return PMUINFO_OK;
	audience_narrow(&output->audience, &input);
	return check_not_input(output, &input, err);
}

static bool names_input(const struct option_spec *spec)
{
	return !text_equal(spec->name, "output") &&
	       (text_equal(spec->value, "FILE") || text_equal(spec->name, "base"));
}

enum pmuinfo_status output_guard_inputs(struct output *output, const struct args *args,
					struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	if (!args->command->reads_files)
		return PMUINFO_OK;
	array_for_each(operand, &args->operands)
		if (!status)
			status = output_guard_input(output, *operand, err);
	array_for_each(given, &args->options)
		if (!status && names_input(given->spec))
			status = output_guard_input(output, given->value, err);
	return status;
}

enum pmuinfo_status output_guard_command(const struct output *output, const struct strings *words,
					 struct pmuinfo_error *err)
{
	struct stat input;

	if (!has_file(output) || !words->count)
		return PMUINFO_OK;
	array_for_each(word, words) {
		if (!command_word_names(*word, output->path))
			continue;
		error_fill(err, PMUINFO_ERR_INVALID, 0,
			   "'%s' is named in the command, and the result would replace it",
			   output->path);
		error_hint(err, "choose another name with -o");
		return PMUINFO_ERR_INVALID;
	}
	return fstat(STDIN_FILENO, &input) ? PMUINFO_OK : check_not_input(output, &input, err);
}
