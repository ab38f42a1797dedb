#include "cli/compare/compare.h"

#include <paths.h>

#include "analysis/counts/significance.h"
#include "cli/command_table.h"
#include "cli/commands/groups.h"
#include "cli/message.h"
#include "cli/output_guard.h"
#include "cli/outputs.h"
#include "cli/stat/options.h"
#include "compare/names.h"
#include "compare/results.h"
#include "compare/rounds.h"
#include "format/counts/comparison.h"
#include "report/comparison/views.h"

/* All zeros may be released. */
struct compare_job {
	const struct strings *operands;
	struct strings names;
	struct gate_opts gates;
	struct rounds_opts rounds; /* unless the gates are on saved results */
	struct count_options count;
	struct outputs outputs;
	gate_profiles_fn *name_functions; /* or NULL */

	struct gate_rules rules;
	struct comparison comparison;
	bool interrupted;
	struct pmuinfo_error hook_failure;
	struct arena arena;
};

static enum pmuinfo_status refuse_running_options(const struct args *args,
						  struct pmuinfo_error *err)
{
	array_for_each(given, &args->options)
		for (const struct option_group *const *group = compare_running_groups; *group;
		     group++)
			if (option_group_has(*group, given->spec))
				return error_set(err, PMUINFO_ERR_INVALID, 0,
						 "--results runs nothing, so --%s does not apply",
						 given->spec->name);
	return PMUINFO_OK;
}

static enum pmuinfo_status parse_schedule(struct schedule_opts *opts, const struct args *args,
					  struct pmuinfo_error *err)
{
	enum pmuinfo_status status =
		args_uint(args, "warmup", 0, COUNT_MAX_RUNS, &opts->n_warmups, err);

	opts->has_warmups = args_flag(args, "warmup");
	if (!status)
		status = args_uint(args, "repeat", 1, COUNT_MAX_RUNS, &opts->n_rounds, err);
	if (!status)
		status = args_duration(args, "budget", NS_PER_S, &opts->budget_ns, err);
	if (!status && args_flag(args, "budget") && !opts->budget_ns)
		return error_set(err, PMUINFO_ERR_INVALID, 0, "--budget must be more than 0");
	return status;
}

static enum pmuinfo_status parse_rounds(struct compare_job *job, const struct args *args,
					struct pmuinfo_error *err)
{
	enum pmuinfo_status status = event_options_parse(&job->count, args, err)
					     ?: counting_options_parse(&job->count, args, err);

	job->rounds = (struct rounds_opts){
		.commands = job->operands,
		.stdin_path = args_value(args, "stdin"),
		.show_output = args_flag(args, "show-output"),
		.ignore_failure = job->gates.ignore_failure,
		.hook_failure = &job->hook_failure,
		.count = &job->count,
		.notifier = &messages,
	};
	if (args_flag(args, "shell"))
		job->rounds.shell = args_value(args, "shell") ?: _PATH_BSHELL;
	job->count.choice.timing.wait_children = args_flag(args, "wait-children");
	array_for_each(list, &job->count.events)
		*list = names_as_events(*list, &job->arena);
	if (job->arena.failed || !args_list(args, "prepare", &job->rounds.prepares) ||
	    !args_list(args, "cleanup", &job->rounds.cleanups))
		return error_no_memory(err);
	return status ? status : parse_schedule(&job->rounds.schedule, args, err);
}

static enum pmuinfo_status parse(struct compare_job *job, const struct args *args,
				 struct pmuinfo_error *err)
{
	enum pmuinfo_status status = outputs_choose(&job->outputs, args, FORMAT_TEXT, err);

	for (size_t i = 0; !status && i < job->outputs.count; i++)
		status = output_check_takes_columns(&job->outputs.items[i], err)
				 ?: comparison_check_columns(job->outputs.items[i].columns, err);
	if (status)
		return status;
	job->operands = &args->operands;
	job->gates.ignore_failure = args_flag(args, "ignore-failure");
	job->gates.on_saved_results = args_flag(args, "results");
	if (!args_list(args, "name", &job->names) || !args_list(args, "fail-if", &job->gates.rules))
		return error_no_memory(err);
	return job->gates.on_saved_results ? refuse_running_options(args, err)
					   : parse_rounds(job, args, err);
}

static enum pmuinfo_status open_output(struct compare_job *job, struct output *output,
				       struct pmuinfo_error *err)
{
	struct rank rank = rank_read();
	enum pmuinfo_status status = target_name_output(output, &rank, &job->arena, err);

	if (status || job->gates.on_saved_results)
		return status ? status : output_open(output, 0, err);
	/* The result is not made from the commands' files. */
	output->audience.kind = AUDIENCE_ALL;
	return output_guard_command(output, job->operands, err)
		       ?: output_open(output, OUTFILE_KEEP, err);
}

static enum pmuinfo_status prepare(struct compare_job *job, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = gate_rules_parse(&job->rules, &job->gates, err);

	for (size_t i = 0; !status && i < job->outputs.count; i++)
		status = open_output(job, &job->outputs.items[i], err);
	return status;
}

static enum pmuinfo_status check_names(const struct compare_job *job, size_t n_commands,
				       struct pmuinfo_error *err)
{
	if (job->names.count > n_commands)
		return error_set(err, PMUINFO_ERR_INVALID, 0, "there are more names than commands");
	return PMUINFO_OK;
}

static enum pmuinfo_status gather(struct compare_job *job, struct pmuinfo_error *err)
{
	struct comparison *comparison = &job->comparison;
	enum pmuinfo_status status;

	/* One saved comparison holds several commands. */
	if (job->gates.on_saved_results)
		status = compare_read_results(job->operands, comparison, err)
				 ?: check_names(job, comparison->candidates.count, err);
	else
		status = check_names(job, job->operands->count, err)
				 ?: compare_run_commands(&job->rounds, &job->rules, comparison,
							 &job->interrupted, err);
	if (status)
		return status;
	for (size_t i = 0; i < job->names.count; i++)
		comparison->candidates.items[i].name = job->names.items[i];
	return gates_check_names(&job->rules, comparison, err)
		       ?: comparison_test_significance(comparison, err);
}

/* For a result that goes to a file or a script, where the user may not see these. */
static void print_warnings_and_gates(const struct comparison *comparison)
{
	array_for_each(note, &comparison->notes)
		message_warn("%s", *note);
	array_for_each(gate, &comparison->gates)
		message_note("gate %s %s: %s", gate->rule, gate_outcome_name(gate->outcome),
			     gate->reason);
}

static enum pmuinfo_status write_results(struct compare_job *job, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	for (size_t i = 0; i < job->outputs.count; i++) {
		struct output *output = &job->outputs.items[i];
		struct document document = output_document(output);
		struct pmuinfo_error failure = { 0 };

		if (compare_write(&job->comparison, &document, &failure) ||
		    output_commit(output, &failure))
			status = outputs_add_failure(status, &failure, err);
	}
	return status;
}

/* CSV and JSON have no place for functions, so nothing is run again for their sake. */
static void explain_gates(struct compare_job *job)
{
	const struct gate_profile_sources sources = {
		.results = job->gates.on_saved_results ? job->operands : NULL,
		.rounds = &job->rounds,
		.rules = &job->rules,
	};
	bool is_shown = false;

	for (size_t i = 0; i < job->outputs.count; i++)
		is_shown |= job->outputs.items[i].format != FORMAT_CSV &&
			    job->outputs.items[i].format != FORMAT_JSON;
	if (job->name_functions && is_shown)
		job->name_functions(&sources, &job->comparison, &job->interrupted);
}

static enum pmuinfo_status conclude(struct compare_job *job, int *exit_status,
				    struct pmuinfo_error *err)
{
	const struct output *first = &job->outputs.items[0];
	enum gate_outcome outcome = gates_apply(&job->rules, &job->comparison);
	enum pmuinfo_status status;

	explain_gates(job);
	status = job->comparison.arena.failed ? error_no_memory(err) : write_results(job, err);
	if (status)
		return status;
	if (first->path || first->format != FORMAT_TEXT)
		print_warnings_and_gates(&job->comparison);
	if (job->interrupted || outcome == GATE_UNDECIDED)
		*exit_status = EXIT_ERROR;
	else if (outcome == GATE_FAILED)
		*exit_status = EXIT_NO;
	return PMUINFO_OK;
}

/* A saved comparison is given alone, and has no profiles. */
static bool has_saved_profiles(const struct strings *results)
{
	struct buffer path = { 0 };
	bool found = results->count > 1 && compare_find_profile(results->items[0], &path);

	buffer_free(&path);
	return found;
}

bool compare_wants_profiles(const struct args *args)
{
	if (!args_flag(args, "fail-if"))
		return false;
	return args_flag(args, "results") ? has_saved_profiles(&args->operands)
					  : args_flag(args, "simulate");
}

enum pmuinfo_status compare_run(const struct args *args, gate_profiles_fn *name_functions,
				const struct function_tools *tools, int *exit_status,
				struct pmuinfo_error *err)
{
	struct compare_job job = { .name_functions = name_functions,
				   .count.function_tools = tools };
	enum pmuinfo_status status = parse(&job, args, err) ?: prepare(&job, err);

	if (!status)
		status = gather(&job, err);
	if (!status)
		status = conclude(&job, exit_status, err);
	status = outputs_add_failure(status, &job.hook_failure, err);
	outputs_release(&job.outputs);
	array_free(&job.rounds.prepares);
	array_free(&job.rounds.cleanups);
	count_options_release(&job.count);
	array_free(&job.names);
	array_free(&job.gates.rules);
	gate_rules_release(&job.rules);
	comparison_free(&job.comparison);
	arena_free(&job.arena);
	return status;
}

enum pmuinfo_status cmd_compare(const struct args *args, int *exit_status,
				struct pmuinfo_error *err)
{
	return compare_run(args, NULL, NULL, exit_status, err);
}
