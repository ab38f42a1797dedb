#include "agent/answers.h"

#include <errno.h>
#include <sched.h>

#include "agent/binaries.h"
#include "host/sys/access.h"
#include "host/sys/identity.h"
#include "host/sys/sysfs.h"
#include "remote/fields.h"

#define MAX_CPUS 8192

static void add_answer(struct wire *wire, int result, const struct buffer *content)
{
	const void *data = content->data;
	size_t size = result < 0 ? 0 : content->length;

	WIRE(wire, result);
	wire_bytes(wire, &data, &size);
	wire_end(wire);
}

static void add_known(void *context, enum host_question question, const char *path, int result,
		      const struct buffer *content)
{
	struct wire wire = wire_begin(context, MESSAGE_KNOWN);

	buffer_printf(wire.out, "%d", question);
	wire_name(&wire, &path);
	add_answer(&wire, result, content);
}

void answers_greet(struct buffer *out)
{
	static const char *const likely[] = {
		SYSFS_PMU_FOLDER "/*/type",	    SYSFS_PMU_FOLDER "/*/cpus",
		SYSFS_PMU_FOLDER "/*/cpumask",	    SYSFS_PMU_FOLDER "/cpu*/format/*",
		SYSFS_PMU_FOLDER "/cpu*/events/*",  SYSFS_PMU_FOLDER "/armv*/format/*",
		SYSFS_PMU_FOLDER "/armv*/events/*", SYSFS_CPU_FOLDER "/online",
	};
	struct hello hello = { identity_read(), access_descriptor_limits().hard };
	const struct host host = host_native(NULL);
	struct wire wire;

	for (size_t i = 0; i < ARRAY_SIZE(likely); i++)
		sysfs_walk(&host, likely[i], add_known, out);
	wire = wire_begin(out, MESSAGE_HELLO);
	fields_hello(&wire, &hello);
	wire_end(&wire);
}

/* An empty list puts back the CPUs of before. */
static int run_on(const char *list)
{
	static cpu_set_t before[MAX_CPUS / CPU_SETSIZE];
	cpu_set_t wanted[MAX_CPUS / CPU_SETSIZE];
	struct idset cpus = { 0 };

	if (!*list)
		return sched_setaffinity(0, sizeof(before), before) ? -errno : 0;
	CPU_ZERO_S(sizeof(wanted), wanted);
	idset_parse(&cpus, list, NULL);
	array_for_each(cpu, &cpus)
		CPU_SET_S((size_t)*cpu, sizeof(wanted), wanted);
	array_free(&cpus);
	return sched_getaffinity(0, sizeof(before), before) ||
			       sched_setaffinity(0, sizeof(wanted), wanted)
		       ? -errno
		       : 0;
}

static int ask(struct host *host, struct wire *wire, struct buffer *content)
{
	enum host_question question = (enum host_question)wire_get(wire, HOST_RUN_ON);
	const char *path = NULL;

	wire_name(wire, &path);
	return question == HOST_RUN_ON ? run_on(path) : sysfs_ask(host, question, path, content);
}

static int prefetch(struct host *host, struct wire *wire, struct buffer *out)
{
	const char *pattern = NULL;

	wire_name(wire, &pattern);
	sysfs_walk(host, pattern, add_known, out);
	return 0;
}

static int fetch(struct host *host, struct wire *wire, struct buffer *content)
{
	struct record record = { 0 };
	struct mapping mapping;

	fields_record(wire, &record);
	if (wire->in.failed || record.kind != RECORD_MAPPING)
		return -EINVAL;
	mapping = *record.mapping;
	if (mapping.time_ns)
		mapping.latest_unix_ns =
			mapping.time_ns - host_clock_ns(host) + identity_unix_time_ns();
	return binaries_read(&mapping, wire_get(wire, INT64_MAX), WIRE_FETCH_BYTES, content);
}

static int open_event(struct host *host, struct wire *wire)
{
	struct placement where = { 0 };
	struct perf_attr attr = { 0 };

	fields_attr(wire, &attr);
	WIRE(wire, where.pid);
	WIRE(wire, where.cpu);
	return host_perf_open(host, &attr.attr, where, (int)wire_get(wire, UINT64_MAX));
}

static int use_event(struct host *host, enum message_kind kind, struct wire *wire,
		     struct buffer *content)
{
	int fd = (int)wire_get(wire, INT32_MAX);
	char *room;
	ssize_t size;

	if (kind == MESSAGE_PERF_CLOSE) {
		host_perf_close(host, fd);
		return 0;
	}
	if (kind == MESSAGE_PERF_IOCTL) {
		bool on = wire_get(wire, 1);

		return host_perf_ioctl(host, fd,
				       on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
				       wire_get(wire, UINT32_MAX));
	}
	room = buffer_reserve(content, WIRE_STREAM_BYTES);
	size = room ? host_perf_read(host, fd, room, WIRE_STREAM_BYTES) : -ENOMEM;
	if (size > 0)
		buffer_set_length(content, (size_t)size);
	return (int)size;
}

void answers_give(enum message_kind kind, struct wire *question, struct buffer *out)
{
	struct host host = host_native(NULL);
	struct buffer content = { 0 };
	int result;

	if (kind == MESSAGE_ASK)
		result = ask(&host, question, &content);
	else if (kind == MESSAGE_PREFETCH)
		result = prefetch(&host, question, out);
	else if (kind == MESSAGE_FETCH)
		result = fetch(&host, question, &content);
	else if (kind == MESSAGE_PERF_OPEN)
		result = open_event(&host, question);
	else
		result = use_event(&host, kind, question, &content);
	if (kind != MESSAGE_PERF_CLOSE) {
		struct wire wire = wire_begin(out, MESSAGE_ANSWER);

		add_answer(&wire, result, &content);
	}
	buffer_free(&content);
}
