#include "cli/target.h"

#include "base/text.h"

static enum pmuinfo_status parse_ids(const struct args *args, const char *name, int lowest,
				     struct idset *out, struct pmuinfo_error *err)
{
	size_t position = 0;
	const char *list;

	while ((list = args_next_value(args, name, &position))) {
		enum pmuinfo_status status = idset_parse(out, list, err);

		if (!status && (!out->count || !*list))
			status = error_set(err, PMUINFO_ERR_INVALID, 0, "the list is empty");
		else if (!status && out->items[0] < lowest)
			status = error_set(err, PMUINFO_ERR_INVALID, 0, "there is no task 0");
		if (status) {
			error_prefix(err, "--%s", name);
			return status;
		}
	}
	return PMUINFO_OK;
}

static enum pmuinfo_status parse_cgroups(struct target_choice *choice, const struct args *args,
					 struct pmuinfo_error *err)
{
	struct strings *cgroups = &choice->target.cgroups;
	size_t position = 0, n_distinct = 0;
	const char *list;

	while ((list = args_next_value(args, "cgroup", &position)))
		if (!text_split(list, ",", &choice->arena, cgroups))
			return error_no_memory(err);
	if (args_flag(args, "cgroup") && !cgroups->count)
		return error_set(err, PMUINFO_ERR_INVALID, 0, "--cgroup: the list is empty");

	/* perf's users name a cgroup once for each event. */
	array_for_each(name, cgroups) {
		size_t i = 0;

		while (i < n_distinct && !text_equal(cgroups->items[i], *name))
			i++;
		if (i == n_distinct)
			cgroups->items[n_distinct++] = *name;
	}
	cgroups->count = n_distinct;
	return PMUINFO_OK;
}

static enum pmuinfo_status parse_app(struct target_choice *choice, const struct args *args,
				     struct pmuinfo_error *err)
{
	const char *wait = args_value(args, "wait-app");

	choice->app = args_value(args, "app");
	if (choice->app && !*choice->app)
		return error_set(err, PMUINFO_ERR_INVALID, 0, "--app needs a program's name");
	if (!args_flag(args, "wait-app"))
		return PMUINFO_OK;
	if (!choice->app)
		return error_set(err, PMUINFO_ERR_INVALID, 0, "--wait-app needs --app");
	if (wait && !text_equal(wait, "new"))
		return error_set(err, PMUINFO_ERR_INVALID, 0,
				 "--wait-app takes 'new' or nothing, not '%s'", wait);
	choice->app_wait = wait ? APP_WAIT_FOR_NEW : APP_WAIT;
	return PMUINFO_OK;
}

static bool is_given(const struct args *args, const char *name)
{
	return args_accepts(args, name) && args_flag(args, name);
}

/*
 * As in perf, counting with no command or target means the whole machine. A "--" with nothing after
 * it is more likely a script's empty variable.
 */
static bool implies_all_cpus(const struct args *args)
{
	if (args->operands.count || !args_accepts(args, "no-aggr") || args->background ||
	    is_given(args, "dry-run") || is_given(args, "simulate"))
		return false;
	for (const char *const *word = args->argv; *word; word++)
		if (text_equal(*word, "--"))
			return false;
	return true;
}

static enum pmuinfo_status parse_whom(struct target_choice *choice, const struct args *args,
				      struct pmuinfo_error *err)
{
	static const char *const task_options[] = { "pid", "tid", "app" };
	struct target *target = &choice->target;
	enum pmuinfo_status status = PMUINFO_OK;

	if (args_flag(args, "all-cpus") || args_flag(args, "cpu") || args_flag(args, "cgroup") ||
	    implies_all_cpus(args))
		target->kind = TARGET_CPUS;
	for (size_t i = 0; !status && i < ARRAY_SIZE(task_options); i++) {
		if (args_flag(args, task_options[i]))
			target->kind = TARGET_TASKS;
		status = args_exclusive(args, err, task_options[i], "all-cpus", NULL);
		if (!status)
			status = args_exclusive(args, err, task_options[i], "cgroup", NULL);
	}
	/* The kernel does not divide a CPU's count among tasks, so each task is counted instead. */
	target->every_task = target->kind == TARGET_CPUS && !args_flag(args, "cgroup") &&
			     (is_given(args, "per-thread") || is_given(args, "per-process"));
	if (target->every_task)
		target->kind = TARGET_TASKS;
	target->no_inherit = args_flag(args, "no-inherit");
	if (!status)
		status = parse_ids(args, "pid", 1, &target->pids, err);
	if (!status)
		status = parse_ids(args, "tid", 1, &target->tids, err);
	if (!status)
		status = parse_ids(args, "cpu", 0, &target->cpus, err);
	if (!status)
		status = parse_cgroups(choice, args, err);
	return status ? status : parse_app(choice, args, err);
}

static enum pmuinfo_status parse_when(struct target_choice *choice, const struct args *args,
				      struct pmuinfo_error *err)
{
	struct run_timing *timing = &choice->timing;
	enum pmuinfo_status status = PMUINFO_OK;

	if (!text_equal(args_value(args, "delay"), "-1"))
		status = args_duration(args, "delay", NS_PER_MS, &timing->delay_ns, err);
	else if (args_flag(args, "control") || args->background)
		timing->delay_ns = RUN_UNTIL_RESUMED;
	else
		return error_set(err, PMUINFO_ERR_INVALID, 0,
				 "-D -1 needs --control, or nothing would ever begin");
	if (!status)
		status = args_duration(args, "duration", NS_PER_S, &timing->duration_ns, err);

	if (status)
		return status;
	if (args_flag(args, "duration") && !timing->duration_ns)
		return error_set(err, PMUINFO_ERR_INVALID, 0, "--duration must be more than 0");
	timing->wait_children = args_flag(args, "wait-children");
	if (timing->wait_children && !choice->command)
		return error_set(err, PMUINFO_ERR_INVALID, 0, "--wait-children needs a command");
	choice->target.delayed = timing->delay_ns != 0;
	return PMUINFO_OK;
}

static void describe_ids(struct buffer *text, const char *separator, const char *one,
			 const char *many, const struct idset *ids)
{
	if (!ids->count)
		return;
	buffer_separate(text, separator);
	buffer_printf(text, "%s ", ids->count == 1 ? one : many);
	idset_format(ids, text);
}

static enum pmuinfo_status describe(struct target_choice *choice, struct pmuinfo_error *err)
{
	const struct target *target = &choice->target;
	struct buffer text = { 0 };

	if (target->kind == TARGET_COMMAND)
		text_add_command(&text, choice->command);
	if (target->every_task)
		buffer_add_text(&text, "every process");
	if (choice->app)
		buffer_printf(&text, "every process of %s", choice->app);
	describe_ids(&text, " and ", "process", "processes", &target->pids);
	describe_ids(&text, " and ", "thread", "threads", &target->tids);
	if (target->cgroups.count)
		buffer_printf(&text, "cgroup%s ", text_plural(target->cgroups.count));
	array_for_each(name, &target->cgroups)
		buffer_printf(&text, "%s%s", name == target->cgroups.items ? "" : ", ", *name);
	describe_ids(&text, " on ", "CPU", "CPUs", &target->cpus);

	if (!text.failed)
		choice->description = arena_strdup(&choice->arena, text.data ?: "all CPUs");
	buffer_free(&text);
	return choice->description ? PMUINFO_OK : error_no_memory(err);
}

enum pmuinfo_status target_choose(struct target_choice *choice, const struct args *args,
				  struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	*choice = (struct target_choice){
		.command = args->operands.count ? args->operands.items : NULL,
		.in_background = args->background != NULL,
	};
	if (args_accepts(args, "pid"))
		status = parse_whom(choice, args, err);
	if (!status && args_accepts(args, "delay"))
		status = parse_when(choice, args, err);
	if (status)
		return status;
	if (choice->target.kind == TARGET_COMMAND && !choice->command) {
		/* The plan is the same for any command. */
		if (is_given(args, "dry-run"))
			return PMUINFO_OK;
		status = error_set(err, PMUINFO_ERR_INVALID, 0, "nothing to measure");
		error_hint(err,
			   "give a command after --, a process with -p, or -a for the machine");
		return status;
	}
	if (choice->target.kind == TARGET_COMMAND)
		choice->target.program = choice->command[0];
	return describe(choice, err);
}

void target_choice_release(struct target_choice *choice)
{
	target_release(&choice->target);
	arena_free(&choice->arena);
}

static const char *skip_slashes(const char *path)
{
	return path + strspn(path, "/");
}

static bool cgroup_holds(const char *outer, const char *inner)
{
	const char *rest = text_after(skip_slashes(inner), skip_slashes(outer));

	return rest && (!*rest || *rest == '/' || text_ends_with(outer, "/"));
}

/* A name and an absolute path cannot be compared as text, so such a pair might overlap. */
bool target_cgroups_may_overlap(const struct target *target)
{
	array_for_each(a, &target->cgroups)
		array_for_each(b, &target->cgroups)
			if (a != b && (cgroup_holds(*a, *b) ||
				       (text_after(*a, "/sys/") && !text_after(*b, "/sys/"))))
				return true;
	return false;
}

enum pmuinfo_status target_follow(const struct target *target, struct run *run,
				  struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	for (size_t i = 0; !status && i < target->pids.count; i++)
		status = run_follow(run, target->pids.items[i], false, err);
	for (size_t i = 0; !status && i < target->tids.count; i++)
		status = run_follow(run, target->tids.items[i], true, err);
	return status;
}
