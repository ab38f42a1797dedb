#include "cli/machine.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/message.h"
#include "codec/input.h"
#include "host/sys/snapshot.h"
#include "host/sys/sysfs.h"

static struct host_files *snapshot;
static struct remote *remote;
static bool has_job; /* which deals with a lost connection itself */

/* An option is refused until it is known to work there, and is listed here. */
static const char working_options[] =
	" remote verbose output format columns no-pager snapshot countable pmus metrics"
	" event topdown td-level detailed passes strict pid tid app wait-app all-cpus cpu cgroup"
	" no-inherit delay control duration wait-children no-aggr per-core per-socket per-node"
	" per-thread per-process interval-print interval-count live regions region-calls repeat"
	" table pre post dry-run field-separator json-output append log-fd"
	" freq count call-graph frame-pointers sample-by mmap-pages quiet symbols debuginfod"
	" no-lines ";

static const char *transport_of(const struct args *args)
{
	return command_find_option(args->command, "remote", strlen("remote"), 0)
		       ? args_value(args, "remote")
		       : NULL;
}

enum pmuinfo_status machine_check_options(const struct args *args, struct pmuinfo_error *err)
{
	const char *transport = transport_of(args);

	if (!transport)
		return PMUINFO_OK;
	if (!transport[strspn(transport, " \t")])
		return error_set(err, PMUINFO_ERR_INVALID, 0,
				 "--remote needs a command, such as 'ssh HOST'");
	array_for_each(given, &args->options)
		if (!option_list_has(working_options, given->spec->name))
			return error_set(err, PMUINFO_ERR_INVALID, 0,
					 "--%s cannot be used with --remote", given->spec->name);
	return PMUINFO_OK;
}

static enum pmuinfo_status load_snapshot(const char *path, struct pmuinfo_error *err)
{
	struct buffer archive = { 0 };
	struct input *input = NULL;
	enum pmuinfo_status status =
		input_open(path, &input, err)
			?: input_read_all(input, SNAPSHOT_MAX_BYTES, &archive, err);

	if (!status && (status = snapshot_load(&archive, &snapshot, err)))
		error_prefix(err, "%s", path);
	input_free(input);
	buffer_free(&archive);
	return status;
}

static enum pmuinfo_status open_snapshot(const char *root, struct host *out,
					 struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;
	struct stat info;
	int error;

	if (stat(root, &info))
		return error_system(err, errno, "cannot read the snapshot '%s'", root);
	if (!snapshot && !S_ISDIR(info.st_mode))
		status = load_snapshot(root, err);
	out->files = snapshot;
	error = status ? 0 : sysfs_access(out, F_OK, "/sys");
	return error ? error_system(err, -error, "cannot read the snapshot's '%s/sys'", root)
		     : status;
}

enum pmuinfo_status machine_open(const struct args *args, struct host *out,
				 struct pmuinfo_error *err)
{
	const char *transport = transport_of(args), *root = NULL;
	enum pmuinfo_status status = machine_check_options(args, err);

	if (command_find_option(args->command, "sysroot", strlen("sysroot"), 0))
		root = args_value(args, "sysroot");
	*out = host_native(root);
	if (status || !transport)
		return status || !root ? status : open_snapshot(root, out, err);
	status = remote_open(transport, &remote, err);
	if (status)
		error_prefix(err, "--remote '%s'", transport);
	else
		*out = remote_host(remote);
	return status;
}

enum pmuinfo_status machine_close(enum pmuinfo_status status, struct pmuinfo_error *err)
{
	if (status && remote && remote->link.loss && !has_job)
		status = link_failure(&remote->link, err);
	remote_free(remote);
	snapshot_free(snapshot);
	remote = NULL;
	snapshot = NULL;
	has_job = false;
	return status;
}

struct job_options machine_job(const struct args *args, struct host *host)
{
	has_job = true;
	return (struct job_options){ .host = host,
				     .command = args->command->name,
				     .argv = args->argv,
				     .transport = transport_of(args),
				     .is_under_ctl = args->background,
				     .takes_input = args->operands.count,
				     .notifier = &messages };
}
