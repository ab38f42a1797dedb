#include "measure/sample/by_cpu.h"

#include "base/number.h"
#include "engine/probe/member.h"
#include "host/sys/cpus.h"
#include "host/sys/sysfs.h"

/*
 * Sampling by CPU reads every task's records, and drops those of others. A cgroup for the target
 * would spare that work, but making one would change the system.
 */

/* Of samples that are read only to be dropped: about eight busy CPUs at the default settings. */
#define MAX_FOREIGN_BYTES_PER_S (128 * MIB)

/* 0 if nothing bounds it, as with a fixed period of anything but time. */
static uint64_t samples_per_s(const struct event *event, const struct sampling *sampling)
{
	const struct perf_event_attr *attr = &event->attr;
	bool is_clock = event_attr_is_clock(attr);
	uint64_t period = attr->sample_period ?: sampling->period;

	if (!is_clock && event->pmu->kind != PMU_CORE)
		return 0;
	if (attr->freq || !period)
		return attr->sample_period ?: sampling->frequency;
	return is_clock ? MAX(NS_PER_S / period, 1) : 0;
}

static bool may_open(struct host *host, pid_t pid, int cpu)
{
	struct member member = member_of(&member_dummy_event, 0);
	int fd = member_open(host, &member, (struct open_mode){ 0 },
			     (struct placement){ .pid = pid, .cpu = cpu }, -1);

	host_perf_close(host, fd);
	return fd >= 0;
}

static bool lists_cpus(const struct host *host, const char *name)
{
	struct idset cpus = { 0 };
	bool any = !sysfs_read_ids(host, &cpus, "/sys/devices/system/cpu/%s", name) && cpus.count;

	array_free(&cpus);
	return any;
}

/* Apart from this one. The line is "0.20 0.18 0.12 RUNNABLE/80 11206". */
static uint64_t count_runnable_tasks(const struct host *host)
{
	struct buffer text = { 0 };
	uint64_t count = UINT64_MAX;
	char *slash = sysfs_read(host, &text, "/proc/loadavg") || !text.length
			      ? NULL
			      : strchr(text.data, '/');
	const char *space;

	if (slash) {
		*slash = '\0';
		space = strrchr(text.data, ' ');
		if (space)
			number_parse_u64(space + 1, &count);
	}
	buffer_free(&text);
	return sub_saturating(count, 1);
}

/* Why the whole machine's records cannot stand for the target's, even under --sample-by cpu. */
static const char *target_obstacle(const struct sample_options *options,
				   const struct requests *requests, struct host *host)
{
	const struct target *target = &options->choice.target;

	if (!target_follows_tasks(target))
		return "the target is whole CPUs already";
	if (options->choice.app)
		return "it does not work with --app; use -p";
	if (target->tids.count)
		return "it does not work with -t; use -p";
	if (target->cpus.count)
		return "it does not work with -C";
	if (target->no_inherit)
		return "it does not work with --no-inherit";
	array_for_each(request, requests)
		if (request->events->settings.no_inherit)
			return "it does not work with an event's term no-inherit";
	array_for_each(pid, &target->pids)
		if (!may_open(host, *pid, -1))
			return "one of the processes is gone, or is another user's";
	if (options->off_cpu)
		return "--off-cpu would copy a stack at every switch of the machine";
	if (options->needs_counts)
		return "'pmuinfo ctl status' would count the whole machine";
	return NULL;
}

/* Why sampling all other tasks too would cost them much, or crowd out the target's samples. */
static const char *cost_obstacle(const struct sample_options *options,
				 const struct requests *requests, const struct host *host,
				 size_t n_cpus)
{
	uint64_t n_busy = count_runnable_tasks(host);
	double bytes_per_s = 0;

	array_for_each(request, requests) {
		uint64_t rate = samples_per_s(request->events, &options->sampling);

		if (!rate)
			return "it is the default only for clocks, and for the CPU's events at a "
			       "frequency";
		bytes_per_s += (double)rate * (double)sample_typical_bytes(&options->sampling);
	}
	if (options->is_one_of_many)
		return "each rank would sample all the others";
	if (lists_cpus(host, "isolated") || lists_cpus(host, "nohz_full"))
		return "that would interrupt the isolated CPUs";
	if (bytes_per_s * (double)MIN(n_busy, n_cpus) > MAX_FOREIGN_BYTES_PER_S)
		return "the machine was too busy for that at this rate";
	return NULL;
}

const char *by_cpu_obstacle(const struct sample_options *options, const struct requests *requests,
			    struct host *host)
{
	const char *obstacle = target_obstacle(options, requests, host);
	struct idset online = { 0 };

	if (obstacle)
		return obstacle;
	if (options->by == SAMPLE_BY_TASK)
		return "--sample-by task was given";
	if (cpus_read_online(host, &online, NULL) || !online.count ||
	    !may_open(host, -1, online.items[0]))
		obstacle = "it needs kernel.perf_event_paranoid=0 or CAP_PERFMON";
	else if (options->by != SAMPLE_BY_CPU)
		obstacle = cost_obstacle(options, requests, host, online.count);
	array_free(&online);
	return obstacle;
}
