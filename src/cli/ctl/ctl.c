/* The verbs of ctl. prepare starts a background process, and the others send it requests. */
#include <errno.h>
#include <unistd.h>

#include "base/nearest.h"
#include "base/text.h"
#include "cli/command_table.h"
#include "cli/machine.h"
#include "cli/message.h"
#include "cli/outputs.h"
#include "host/process/program.h"
#include "measure/target/background.h"
#include "run/control.h"

#define DEFAULT_NAME "default"
#define FOR_EVER (-1)
/* How long a list waits for a measurement that is busy opening events or writing its file. */
#define DESCRIBE_TIMEOUT_MS 1000
#define ANSWER_TIMEOUT_MS 5000

/* The form of a status is its format. */
_Static_assert(FORMAT_TEXT < BACKGROUND_N_STATUS_FORMS && FORMAT_CSV < BACKGROUND_N_STATUS_FORMS &&
		       FORMAT_JSON < BACKGROUND_N_STATUS_FORMS,
	       "a format of ctl status has no form");

/* The stat or record command line that is prepared. */
struct job {
	struct strings words;
	struct args args;
	command_fn *handler;
};

struct client {
	const struct args *args;
	const char *name;
	int folder_fd;
	struct control_reply reply;
	struct control_files files;
	int *exit_status;
};

static enum pmuinfo_status copy_file(int fd, struct output *output, struct pmuinfo_error *err)
{
	char chunk[16 * KIB];
	off_t offset = 0;
	ssize_t size = 0;

	while (fd >= 0 && (size = pread(fd, chunk, sizeof(chunk), offset)) > 0) {
		fwrite(chunk, 1, (size_t)size, output->stream);
		offset += size;
	}
	if (size < 0)
		return error_system(err, errno, "cannot read the measurement's output");
	return output_commit(output, err);
}

static enum pmuinfo_status replay(int fd, bool to_stderr, struct pmuinfo_error *err)
{
	struct output output = { .to_stderr = to_stderr };
	enum pmuinfo_status status = output_open(&output, 0, err);

	if (!status)
		status = copy_file(fd, &output, err);
	output_release(&output);
	return status;
}

static enum pmuinfo_status ask_within(struct client *client, struct control_request request,
				      int timeout_ms, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = control_ask(client->folder_fd, client->name, request,
						 timeout_ms, &client->reply, &client->files, err);

	if (status == PMUINFO_ERR_NOT_FOUND)
		error_hint(err, "'pmuinfo ctl list' shows those that there are");
	if (status == PMUINFO_ERR_STATE) {
		error_prefix(err, "%s", client->name);
		error_hint(err, "its process is stopped, or busy writing its file");
	}
	if (status || !client->reply.err.status)
		return status;
	*err = client->reply.err;
	error_prefix(err, "%s", client->name);
	return err->status;
}

/* A request that timed out would still be carried out later, so a harmless one goes first. */
static enum pmuinfo_status ask(struct client *client, enum control_verb verb,
			       struct pmuinfo_error *err)
{
	return ask_within(client, (struct control_request){ .verb = CONTROL_DESCRIBE },
			  ANSWER_TIMEOUT_MS, err)
		       ?: ask_within(client, (struct control_request){ .verb = verb }, FOR_EVER,
				     err);
}

static enum pmuinfo_status describe(struct client *client, const char *name,
				    struct pmuinfo_error *err)
{
	return control_ask(client->folder_fd, name,
			   (struct control_request){ .verb = CONTROL_DESCRIBE },
			   DESCRIBE_TIMEOUT_MS, &client->reply, &client->files, err);
}

static enum pmuinfo_status await_ready(struct client *client, int fd, struct pmuinfo_error *err)
{
	enum pmuinfo_status status =
		control_receive_reply(fd, FOR_EVER, &client->reply, &client->files, err);
	bool ended;

	if (status)
		return status;
	if (client->reply.err.status) {
		*err = client->reply.err;
		return err->status;
	}
	/* A job that failed, or that only printed something, has said so itself. */
	ended = text_equal(client->reply.state, run_state_name(RUN_FINISHED));
	if (ended && client->reply.exit_status)
		*client->exit_status = EXIT_ERROR;
	status = ended ? replay(client->files.fds[0], false, err) : PMUINFO_OK;
	return status ? status : replay(client->files.fds[1], true, err);
}

static int run_job(struct background *background, void *context)
{
	struct job *job = context;
	struct pmuinfo_error err = { 0 };
	int exit_status = EXIT_OK;

	job->args.background = background;
	message_set_verbose(args_flag(&job->args, "verbose"));
	if (machine_close(job->handler(&job->args, &exit_status, &err), &err) == PMUINFO_OK)
		return exit_status;
	message_error(&err);
	return exit_status ? exit_status : EXIT_WRAPPER_ERROR;
}

static bool prints_result(const struct args *job)
{
	size_t position = 0;
	const char *path;

	while ((path = args_next_value(job, "output", &position)))
		if (!text_equal(path, "-"))
			return false;
	return args_flag(job, "output") ||
	       (text_equal(job->command->name, "stat") && !args_flag(job, "log-fd"));
}

static enum pmuinfo_status launch(struct client *client, struct job *job, struct pmuinfo_error *err)
{
	struct background_options options = {
		.folder_fd = client->folder_fd,
		.name = client->name,
		.keep_inherited_fds = job->args.operands.count || args_value(&job->args, "control"),
		.prints_result = prints_result(&job->args),
		.failure_status = EXIT_WRAPPER_ERROR,
		.run = run_job,
		.context = job,
	};
	struct buffer line = { 0 };
	enum pmuinfo_status status;
	int ready_fd;

	if (describe(client, client->name, NULL) == PMUINFO_OK) {
		error_fill(err, PMUINFO_ERR_STATE, 0, "cannot prepare '%s': it is %s", client->name,
			   client->reply.state);
		error_hint(err, "stop it, or choose another --name");
		return PMUINFO_ERR_STATE;
	}
	buffer_printf(&line, "%s ", job->args.command->name);
	text_add_command(&line, job->args.argv);
	options.command_line = buffer_text(&line);
	status = background_fork(&options, &ready_fd, err);
	buffer_free(&line);
	if (ready_fd >= 0) {
		status = await_ready(client, ready_fd, err);
		close(ready_fd);
	}
	return status;
}

/* Otherwise a missing command would be noticed only at `ctl start`. */
static enum pmuinfo_status check_command(const struct args *job, struct pmuinfo_error *err)
{
	struct buffer path = { 0 };
	int error = job->operands.count ? program_search(job->operands.items[0], &path) : 0;

	buffer_free(&path);
	return error ? error_system(err, -error, "cannot run '%s'", job->operands.items[0])
		     : PMUINFO_OK;
}

/* ctl's own --remote is passed on to the job. */
static enum pmuinfo_status parse_job(struct job *job, const char *const *words,
				     const char *transport, struct pmuinfo_error *err)
{
	const struct command *command = command_find(words[0]);
	bool ok = !transport ||
		  (array_append(&job->words, "--remote") && array_append(&job->words, transport));

	while (ok && *words)
		ok = array_append(&job->words, *++words);
	return ok ? args_parse(&job->args, command, job->words.items, err) : error_no_memory(err);
}

static enum pmuinfo_status prepare(struct client *client, struct pmuinfo_error *err)
{
	const char *const *words = client->args->operands.items + 1;
	enum pmuinfo_status status;
	struct job job = { 0 };

	words += text_equal(words[0], "pmuinfo");
	if (!text_equal(words[0], "stat") && !text_equal(words[0], "record"))
		return error_set(err, PMUINFO_ERR_INVALID, 0,
				 "prepare needs a stat or record command line after --");
	status = parse_job(&job, words, args_value(client->args, "remote"), err);
	if (!status && args_flag(&job.args, "help"))
		status = error_set(err, PMUINFO_ERR_INVALID, 0, "for help, run 'pmuinfo %s --help'",
				   words[0]);
	if (!status)
		status = args_flag(&job.args, "remote") ? machine_check_options(&job.args, err)
							: check_command(&job.args, err);
	if (!status)
		status = dispatch_find_handler(&job.args, &job.handler, err);
	if (!status)
		status = launch(client, &job, err);
	args_release(&job.args);
	array_free(&job.words);
	return status;
}

/* It fails if another stop came first. */
static void release(struct client *client)
{
	const struct control_request request = { .verb = CONTROL_RELEASE,
						 .argument = (uint32_t)client->reply.pid };

	control_files_close(&client->files);
	control_ask(client->folder_fd, client->name, request, ANSWER_TIMEOUT_MS, &client->reply,
		    &client->files, NULL);
}

static enum pmuinfo_status stop(struct client *client, struct pmuinfo_error *err)
{
	int fate = RUN_TERMINATE;
	enum pmuinfo_status status = args_choice(client->args, "command", &fate, err);

	if (!status)
		status = ask_within(client,
				    (struct control_request){ .verb = CONTROL_STOP,
							      .argument = (uint32_t)fate },
				    FOR_EVER, err);
	if (status)
		return status;
	status =
		replay(client->files.fds[0], false, err) ?: replay(client->files.fds[1], true, err);
	if (status) {
		error_hint(err, "the result is kept for another 'pmuinfo ctl stop'");
		return status;
	}
	*client->exit_status = client->reply.exit_status;
	release(client);
	return PMUINFO_OK;
}

static enum pmuinfo_status show_status(struct client *client, struct pmuinfo_error *err)
{
	struct output output;
	enum pmuinfo_status status = output_choose(&output, client->args, FORMAT_TEXT, err);

	if (!status)
		status = ask_within(client,
				    (struct control_request){ .verb = CONTROL_STATUS,
							      .argument = output.format },
				    ANSWER_TIMEOUT_MS, err);
	if (!status)
		status = output_open(&output, 0, err);
	if (!status && output.format == FORMAT_TEXT)
		terminal_print(&output.terminal, TONE_STRONG, "%s: %s, after %s of measuring\n",
			       client->name, client->reply.state,
			       number_duration((double)client->reply.enabled_ns).text);
	if (!status)
		status = copy_file(client->files.fds[0], &output, err);
	output_release(&output);
	return status;
}

static void add_measurement(struct client *client, const char *name, struct table *table)
{
	const struct control_reply *reply = &client->reply;
	enum pmuinfo_status status = describe(client, name, NULL);
	struct cell cells[5] = { cell_text(name), cell_text("busy") };

	if (status == PMUINFO_ERR_NOT_FOUND)
		return;
	if (!status) {
		cells[1] = cell_text(reply->state);
		cells[2] = cell_int(reply->pid);
		cells[3] = cell_real((double)reply->enabled_ns / NS_PER_S);
		cells[4] = cell_text(reply->command_line);
	}
	table_add_row(table, cells);
}

static enum pmuinfo_status list(struct client *client, struct pmuinfo_error *err)
{
	static const struct column columns[] = {
		{ "name" },
		{ "state" },
		{ "pid", COLUMN_ID },
		{ "enabled_s", 0, 3 },
		{ "command", COLUMN_CUT },
	};
	struct table table = TABLE_OF(columns);
	struct strings names = { 0 };
	struct output output;
	enum pmuinfo_status status = output_choose(&output, client->args, FORMAT_TEXT, err);

	if (!status)
		status = control_folder_list(client->folder_fd, &table.arena, &names, err);
	array_for_each(name, &names)
		add_measurement(client, *name, &table);
	if (!status)
		status = output_open(&output, 0, err);
	if (!status)
		status = output_table(&output, &table, err);
	if (!status)
		status = output_commit(&output, err);
	output_release(&output);
	array_free(&names);
	table_free(&table);
	return status;
}

static const struct verb {
	const char *name;
	enum pmuinfo_status (*run)(struct client *client, struct pmuinfo_error *err);
	const char *options;	   /* that it takes, each between blanks */
	enum control_verb request; /* all that a verb with no `run` does is send this */
} verbs[] = {
	{ "prepare", prepare, " name " },
	{ "start", NULL, " name ", CONTROL_START },
	{ "pause", NULL, " name ", CONTROL_PAUSE },
	{ "resume", NULL, " name ", CONTROL_RESUME },
	{ "status", show_status, " name output format " },
	{ "stop", stop, " name command " },
	{ "list", list, " output format columns " },
};

static enum pmuinfo_status check_usage(const struct verb *verb, const struct args *args,
				       struct pmuinfo_error *err)
{
	array_for_each(given, &args->options) {
		if (!option_list_has(verb->options, given->spec->name) &&
		    !option_list_has(" verbose remote ", given->spec->name)) {
			error_fill(err, PMUINFO_ERR_INVALID, 0, "ctl %s has no option '--%s'",
				   verb->name, given->spec->name);
			if (verb->run == prepare)
				error_hint(err, "put -- before the stat or record command line");
			return PMUINFO_ERR_INVALID;
		}
	}
	if (verb->run != prepare && args->operands.count > 1) {
		error_fill(err, PMUINFO_ERR_INVALID, 0, "ctl %s takes only options, not '%s'",
			   verb->name, args->operands.items[1]);
		error_hint(err, "a measurement is chosen with --name");
		return PMUINFO_ERR_INVALID;
	}
	return PMUINFO_OK;
}

static enum pmuinfo_status find_verb(const char *name, const struct verb **out,
				     struct pmuinfo_error *err)
{
	struct nearest nearest = { .wanted = text_or_empty(name) };

	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++) {
		*out = &verbs[i];
		if (text_equal(verbs[i].name, name))
			return PMUINFO_OK;
		nearest_offer(&nearest, verbs[i].name);
	}
	if (name)
		error_fill(err, PMUINFO_ERR_INVALID, 0, "ctl has no verb '%s'", name);
	else
		error_fill(err, PMUINFO_ERR_INVALID, 0, "ctl needs a verb");
	if (!nearest_hint(&nearest, err))
		error_hint(err,
			   "the verbs are prepare, start, pause, resume, status, stop and list");
	return PMUINFO_ERR_INVALID;
}

enum pmuinfo_status cmd_ctl(const struct args *args, int *exit_status, struct pmuinfo_error *err)
{
	struct client client = { .args = args,
				 .name = args_value(args, "name") ?: DEFAULT_NAME,
				 .folder_fd = -1,
				 .files = CONTROL_NO_FILES,
				 .exit_status = exit_status };
	const struct verb *verb;
	enum pmuinfo_status status = find_verb(args->operands.items[0], &verb, err);

	if (status)
		return status;
	status = check_usage(verb, args, err);
	if (!status)
		status = control_check_name(client.name, err);
	if (!status)
		status = control_folder_open(&client.folder_fd, err);
	if (!status)
		status = verb->run ? verb->run(&client, err) : ask(&client, verb->request, err);
	/* It exits as the command did, and 2 could be the command's. */
	if (status && verb->run == stop)
		*exit_status = EXIT_WRAPPER_ERROR;
	control_files_close(&client.files);
	if (client.folder_fd >= 0)
		close(client.folder_fd);
	return status;
}
