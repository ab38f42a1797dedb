#include "cli/command_table.h"
#include "cli/message.h"
#include "cli/outputs.h"
#include "report/catalog/imports.h"

struct import_command {
	bool list, remove, repair;
	struct import_options options;
	const struct strings *operands;
	struct output output;
};

static enum pmuinfo_status check_usage(const struct args *args, struct pmuinfo_error *err)
{
	static const char *const for_importing[] = { "model", "pmu", "name", "strict", "dry-run" };
	size_t n_operands = args->operands.count;
	enum pmuinfo_status status = PMUINFO_OK;

	for (size_t i = 0; !status && i < ARRAY_SIZE(for_importing); i++)
		status = args_exclusive(args, err, "list", "remove", "repair", for_importing[i],
					NULL);
	if (status)
		return status;
	if (args_flag(args, "list") || args_flag(args, "repair"))
		return n_operands ? error_set(err, PMUINFO_ERR_INVALID, 0, "--%s takes no path",
					      args_flag(args, "list") ? "list" : "repair")
				  : PMUINFO_OK;
	if (args_flag(args, "name") && n_operands > 1)
		return error_set(err, PMUINFO_ERR_INVALID, 0, "--name is for one path at a time");
	if (n_operands)
		return PMUINFO_OK;
	status = error_set(err, PMUINFO_ERR_INVALID, 0, "%s",
			   args_flag(args, "remove")
				   ? "name an import to remove"
				   : "name a folder, a file or an archive to import");
	error_hint(err, "'pmuinfo import --list' shows what has been imported");
	return status;
}

static enum pmuinfo_status parse(const struct args *args, struct import_command *out,
				 struct pmuinfo_error *err)
{
	int core_type = -1;
	enum pmuinfo_status status =
		check_usage(args, err) ?: args_choice(args, "pmu", &core_type, err);

	*out = (struct import_command){
		.list = args_flag(args, "list"),
		.remove = args_flag(args, "remove"),
		.repair = args_flag(args, "repair"),
		.options = {
			.model = args_value(args, "model"),
			.pmu = core_type >= 0 ? args_choices(args, "pmu")[core_type] : NULL,
			.name = args_value(args, "name"),
			.strict = args_flag(args, "strict"),
			.dry_run = args_flag(args, "dry-run"),
			.notifier = &messages,
		},
		.operands = &args->operands,
	};
	if (status || out->remove || out->repair)
		return status;
	return output_choose(&out->output, args, FORMAT_TEXT, err);
}

static enum pmuinfo_status import_or_list(struct import_command *command, struct db *db,
					  struct pmuinfo_error *err)
{
	struct import_result result = { 0 };
	struct document document;
	enum pmuinfo_status status = output_open(&command->output, 0, err);

	if (status)
		return status;
	document = output_document(&command->output);
	if (command->list)
		status = imports_write_list(&document, db, err);
	else
		status = import_paths(db, command->operands, &command->options, &result, err)
				 ?: imports_write_result(&document, &result, err);
	table_free(&result.models);
	return status ?: output_commit(&command->output, err);
}

enum pmuinfo_status cmd_import(const struct args *args, int *exit_status UNUSED,
			       struct pmuinfo_error *err)
{
	struct import_command command;
	struct db *db = NULL;
	enum pmuinfo_status status = parse(args, &command, err) ?: db_new(NULL, NULL, &db, err);

	if (!status && command.repair)
		status = import_repair(db, &messages, err);
	else if (!status)
		status = command.remove ? import_remove(db, command.operands, &messages, err)
					: import_or_list(&command, db, err);
	output_release(&command.output);
	db_free(db);
	return status;
}
