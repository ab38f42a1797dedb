#include "remote/remote.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "base/text.h"
#include "remote/fields.h"

#define MAX_ERRNO 4095
#define MAX_KNOWN_BYTES (256 * MIB) /* of all the files that are read there */

static struct remote_answer read_answer(struct wire *wire)
{
	struct remote_answer answer = { 0 };
	const void *data = NULL;

	WIRE(wire, answer.result);
	wire_bytes(wire, &data, &answer.size);
	wire_require(wire, answer.result >= -MAX_ERRNO);
	answer.data = data;
	return answer;
}

/* A key is the number of the question, as one digit, and then the path. */
static void remember(struct remote *remote, const char *key, struct remote_answer answer)
{
	size_t n_known = remote->answers.count;

	remote->n_known_bytes += sizeof(answer) + strlen(key) + answer.size;
	if (remote->n_known_bytes > MAX_KNOWN_BYTES) {
		link_refuse(&remote->link, "the files read there pass the limit of 256 MiB");
		return;
	}
	answer.data = arena_strndup(&remote->arena, answer.data, answer.size);
	if (answer.data && array_reserve(&remote->answers, 1) &&
	    intern_add_text(&remote->questions, key) == n_known)
		remote->answers.items[remote->answers.count++] = answer;
}

/* Remembers the answers that come unasked, and gives the next other message. False at a loss. */
static bool await_reply(struct remote *remote, struct message *out)
{
	struct link *link = &remote->link;

	while (link_await(link, &link->answers, out)) {
		struct wire wire = { .in = out->fields };
		const char *key = NULL;

		if (out->kind != MESSAGE_KNOWN)
			return true;
		wire_name(&wire, &key);
		remember(remote, key, read_answer(&wire));
		if (wire.in.failed)
			link_reject(link);
	}
	return false;
}

struct remote_answer remote_call(struct remote *remote, struct wire *wire)
{
	struct link *link = &remote->link;
	struct remote_answer answer;
	struct message message;

	link_send(link, wire);
	if (await_reply(remote, &message)) {
		struct wire reply = { .in = message.fields };

		answer = read_answer(&reply);
		if (message.kind == MESSAGE_ANSWER && !reply.in.failed)
			return answer;
		link_reject(link);
	}
	return (struct remote_answer){ -EIO, "" };
}

static const struct remote_answer *recall(const struct remote *remote, const char *key, size_t size)
{
	uint32_t number = intern_find(&remote->questions, key, size);

	return number == INTERN_NONE ? NULL : &remote->answers.items[number];
}

/* True if its folder has been listed, and lacks it. */
static bool is_known_absent(const struct remote *remote, const char *path)
{
	const char *name = text_file_name(path);
	const struct remote_answer *listing;
	char key[PATH_MAX + 1];

	snprintf(key, sizeof(key), "%d%.*s", HOST_LIST, (int)(name - path - (name > path)), path);
	listing = recall(remote, key, strlen(key));
	if (!listing || listing->result || name[0] == '.')
		return false;
	for (size_t at = 0; at < listing->size; at += strlen(listing->data + at) + 1)
		if (text_equal(listing->data + at, name))
			return false;
	return true;
}

static int ask(struct host_files *files, enum host_question question, const char *path,
	       struct buffer *out)
{
	struct remote *remote = container_of(files, struct remote, files);
	const struct remote_answer *known;
	struct remote_answer answer;
	char key[PATH_MAX + 1];

	snprintf(key, sizeof(key), "%d%s", question, path);
	known = question == HOST_RUN_ON ? NULL : recall(remote, key, strlen(key));
	if (known) {
		answer = *known;
	} else if (is_known_absent(remote, path)) {
		return -ENOENT;
	} else {
		struct wire wire = link_begin(&remote->link, MESSAGE_ASK);

		wire_put(&wire, question);
		wire_name(&wire, &path);
		answer = remote_call(remote, &wire);
		remember(remote, key, answer);
	}
	if (out)
		buffer_add(out, answer.data, answer.size);
	return out && out->failed ? -ENOMEM : MIN(answer.result, 0);
}

static int perf_open(struct host *host, const struct perf_event_attr *attr, struct placement where,
		     int group_fd)
{
	struct wire wire = link_begin(&remote_of(host)->link, MESSAGE_PERF_OPEN);
	struct perf_attr copy = { .attr = *attr };

	if (where.cgroup)
		return -EOPNOTSUPP;
	if (attr->size >= PERF_ATTR_BYTES_WITH_CONFIG3)
		memcpy(&copy, attr, PERF_ATTR_BYTES_WITH_CONFIG3);
	fields_attr(&wire, &copy);
	WIRE(&wire, where.pid);
	WIRE(&wire, where.cpu);
	WIRE(&wire, group_fd);
	return remote_call(remote_of(host), &wire).result;
}

static ssize_t perf_read(struct host *host, int fd, void *data, size_t size)
{
	struct wire wire = link_begin(&remote_of(host)->link, MESSAGE_PERF_READ);
	struct remote_answer answer;

	WIRE(&wire, fd);
	answer = remote_call(remote_of(host), &wire);
	if (answer.result < 0 || answer.size > size)
		return answer.result < 0 ? answer.result : -ENOSPC;
	memset(data, 0, size);
	memcpy(data, answer.data, answer.size);
	return (ssize_t)answer.size;
}

static int perf_ioctl(struct host *host, int fd, unsigned long request, unsigned long argument)
{
	struct wire wire = link_begin(&remote_of(host)->link, MESSAGE_PERF_IOCTL);

	/* The others take addresses. */
	if (request != PERF_EVENT_IOC_ENABLE && request != PERF_EVENT_IOC_DISABLE)
		return -ENOTTY;
	WIRE(&wire, fd);
	wire_put(&wire, request == PERF_EVENT_IOC_ENABLE);
	WIRE(&wire, argument);
	return remote_call(remote_of(host), &wire).result;
}

static int perf_map(struct host *host UNUSED, int fd UNUSED, size_t size_bytes UNUSED,
		    bool writable UNUSED, void **out UNUSED)
{
	return -EOPNOTSUPP;
}

static void perf_close(struct host *host, int fd)
{
	struct link *link = &remote_of(host)->link;
	struct wire wire = link_begin(link, MESSAGE_PERF_CLOSE);

	WIRE(&wire, fd);
	link_send(link, &wire);
}

static uint64_t clock_ns(struct host *host UNUSED)
{
	return wire_clock_ns();
}

struct host remote_host(struct remote *remote)
{
	static const struct host_calls calls = { .open = perf_open,
						 .read = perf_read,
						 .ioctl = perf_ioctl,
						 .map = perf_map,
						 .close = perf_close,
						 .clock_ns = clock_ns };

	return (struct host){ .calls = &calls, .root = "", .files = &remote->files };
}

struct remote *remote_of(const struct host *host)
{
	return host->files && host->files->ask == ask
		       ? container_of(host->files, struct remote, files)
		       : NULL;
}

void remote_prefetch(const struct host *host, const char *pattern)
{
	struct remote *remote = remote_of(host);
	struct wire wire;

	if (!remote)
		return;
	wire = link_begin(&remote->link, MESSAGE_PREFETCH);
	wire_name(&wire, &pattern);
	remote_call(remote, &wire);
}

enum pmuinfo_status remote_check(const struct host *host, struct pmuinfo_error *err)
{
	const struct remote *remote = remote_of(host);

	return remote && remote->link.loss ? link_failure(&remote->link, err) : PMUINFO_OK;
}

/* The agent first sends the files that every command needs, to spare as many round trips. */
static enum pmuinfo_status await_hello(struct remote *remote, struct pmuinfo_error *err)
{
	struct link *link = &remote->link;
	struct hello hello = { 0 };
	struct message message;

	if (await_reply(remote, &message)) {
		struct wire wire = { .in = message.fields };

		fields_hello(&wire, &hello);
		if (message.kind == MESSAGE_HELLO && !wire.in.failed) {
			remote->files =
				(struct host_files){ ask, hello.identity, hello.max_descriptors };
			return PMUINFO_OK;
		}
		link_reject(link);
	}
	return link_failure(link, err);
}

enum pmuinfo_status remote_open(const char *transport, struct remote **out,
				struct pmuinfo_error *err)
{
	struct remote *remote;
	enum pmuinfo_status status;

	/* The bit fields of a perf_event_attr pass as they are. */
	if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
		return error_set(err, PMUINFO_ERR_UNSUPPORTED, 0,
				 "it cannot be used from a big-endian machine");
	remote = calloc(1, sizeof(*remote));
	if (!remote)
		return error_no_memory(err);
	status = link_open(&remote->link, transport, err) ?: await_hello(remote, err);
	if (status)
		remote_free(remote);
	else
		*out = remote;
	return status;
}

void remote_free(struct remote *remote)
{
	if (!remote)
		return;
	link_close(&remote->link);
	intern_free(&remote->questions);
	array_free(&remote->answers);
	arena_free(&remote->arena);
	free(remote);
}
