#include "engine/trial.h"

#include "host/cpus.h"

struct trial {
	struct host *host;
	struct member *const *members;
	struct placement where;
	size_t n;    /* how many to try; afterwards, how many ran */
	bool denied; /* the leader was */
};

/*
 * Opening proves little: the kernel checks a group against an empty PMU, if at all. The group is
 * pinned, so that it need not wait for its turn, and reads as end of file if it found no room.
 */
static bool runs(struct trial *trial)
{
	const struct open_mode mode = { .pinned = true };
	uint64_t words[GROUP_VALUES + FIT_MAX_EVENTS];
	struct host *host = trial->host;
	int fds[FIT_MAX_EVENTS];
	size_t n = 0;
	bool ran;

	for (; n < trial->n; n++) {
		fds[n] = member_open(host, trial->members[n], mode, trial->where, n ? fds[0] : -1);
		if (fds[n] < 0) {
			trial->denied = n == 0 && member_was_denied(fds[n]);
			break;
		}
	}
	trial->n = n;
	ran = n && host_perf_ioctl(host, fds[0], PERF_EVENT_IOC_ENABLE, 0) == 0 &&
	      host_perf_read(host, fds[0], words, sizeof(words)) > 0 &&
	      (words[GROUP_RUNNING] || !words[GROUP_ENABLED]);

	while (n)
		host_perf_close(host, fds[--n]);
	return ran;
}

static void shrink_until_it_runs(void *context)
{
	struct trial *trial = context;

	/* runs() itself drops the members that do not open. */
	while (trial->n && !runs(trial))
		trial->n = sub_saturating(trial->n, 1);
}

size_t trial_longest_group(struct host *host, struct member *const *members, size_t n_members)
{
	const struct event *leader = members[0]->event;
	const struct idset *cpus = &leader->pmu->cpus;
	struct trial trial = { host, members, member_trial_place(leader), n_members, false };
	struct trial on_cpu = trial;

	if (leader->pmu->kind != PMU_CORE || !cpus->count) {
		shrink_until_it_runs(&trial);
		return trial.n;
	}

	/* We may be on another type of core. Watch one of the right type, or else move there. */
	on_cpu.where = (struct placement){ .pid = -1, .cpu = cpus->items[0] };
	shrink_until_it_runs(&on_cpu);
	if (!on_cpu.denied)
		return on_cpu.n;
	return cpus_run_on(cpus, shrink_until_it_runs, &trial) ? trial.n : 0;
}
