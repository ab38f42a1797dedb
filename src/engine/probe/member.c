#include "engine/probe/member.h"

#include <errno.h>

#include "base/compat.h"
#include "base/text.h"
#include "codec/perf_record.h"
#include "engine/plan/fit.h"
#include "model/count.h"

#define MOST_PRECISE 3

static const struct pmu software_pmu = {
	.name = "software",
	.family = "software",
	.kind = PMU_SOFTWARE,
	.type = PERF_TYPE_SOFTWARE,
	.present = true,
};

const struct event member_dummy_event = {
	.name = "dummy",
	.pmu = &software_pmu,
	.attr = { .type = PERF_TYPE_SOFTWARE,
		  .size = sizeof(struct perf_event_attr),
		  .config = PERF_COUNT_SW_DUMMY,
		  .exclude_kernel = 1,
		  .exclude_hv = 1 },
	.modes_given = true,
	.scale = 1,
};

struct member member_of(const struct event *event, size_t request)
{
	struct member member = { .event = event, .request = request, .attr = event->attr };

	member.attr.size = sizeof(member.attr);
	if (event->most_precise)
		member.attr.precise_ip = MOST_PRECISE;
	return member;
}

static bool is_software(const struct member *member, uint64_t config)
{
	return member->attr.type == PERF_TYPE_SOFTWARE && member->attr.config == config;
}

static bool is_scheduler_event(const struct member *member)
{
	return is_software(member, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
	       is_software(member, PERF_COUNT_SW_CPU_MIGRATIONS) ||
	       is_software(member, PERF_COUNT_SW_CGROUP_SWITCHES);
}

/* These fire with the user's registers, and so pass for user mode. */
static bool is_syscall_tracepoint(const struct member *member)
{
	return member->attr.type == PERF_TYPE_TRACEPOINT &&
	       text_after(member->event->name, "syscalls:");
}

bool member_is_kernel_only(const struct member *member)
{
	return is_scheduler_event(member) ||
	       (member->attr.type == PERF_TYPE_TRACEPOINT && !is_syscall_tracepoint(member));
}

/* A new task's copy would look for the probe's name at our address in its own memory. */
bool member_can_inherit(const struct member *member)
{
	const char *pmu = member->event->pmu->name;

	return !text_equal(pmu, "uprobe") && !text_equal(pmu, "kprobe");
}

struct placement member_trial_place(const struct event *event)
{
	const struct pmu *pmu = event->pmu;

	if (pmu->kind != PMU_UNCORE)
		return (struct placement){ .pid = 0, .cpu = -1 };
	return (struct placement){ .pid = -1, .cpu = pmu->cpus.count ? pmu->cpus.items[0] : 0 };
}

static int open_as(struct host *host, const struct member *member, struct open_mode mode,
		   struct placement where, int group_fd)
{
	struct perf_event_attr attr = member->attr;
	struct perf_attr whole;
	bool leads = group_fd < 0;

	attr.disabled = leads;
	attr.enable_on_exec = leads && mode.on_exec;
	attr.pinned = leads && (attr.pinned || mode.on_trial);
	attr.exclusive = leads && attr.exclusive && !mode.on_trial;
	attr.inherit = mode.inherit;
	attr.inherit_stat = mode.inherit && mode.report_exits;
	/* An ending task's group is taken apart before it reports, so each reports for itself. */
	attr.read_format = MEMBER_READ_TIMES | (leads ? PERF_FORMAT_GROUP : 0);
	if (mode.count_lost)
		attr.read_format |= PERF_FORMAT_LOST;
	/* Asking for the kernel's callers takes privilege, even where there can be none. */
	if (attr.exclude_kernel && (attr.sample_type & PERF_SAMPLE_CALLCHAIN))
		attr.exclude_callchain_kernel = 1;
	whole.attr = attr;
	whole.config3 = member->event->config3;
	whole.attr.size = perf_attr_size(whole.config3);
	return host_perf_open(host, &whole.attr, where, group_fd);
}

bool member_was_denied(int result)
{
	return result == -EACCES || result == -EPERM;
}

bool member_lacked_resources(int result)
{
	return result == -EMFILE || result == -ENFILE || result == -ENOMEM;
}

static bool may_drop_kernel(const struct member *member)
{
	return !member->attr.exclude_kernel && !member->event->modes_given &&
	       member->event->pmu->kind != PMU_UNCORE && !member_is_kernel_only(member);
}

/* Some PMUs cannot leave guests out, and Apple's cannot count them. It is tried once. */
static bool may_flip_guests(const struct member *member, int result)
{
	const struct perf_event_attr *attr = &member->attr;

	if (attr->exclude_host || attr->exclude_guest != member->event->attr.exclude_guest)
		return false;
	return result == (attr->exclude_guest ? -EINVAL : -EOPNOTSUPP);
}

/* Asks for less, if that may cure the failure. */
static bool relax(struct member *member, int result)
{
	struct perf_event_attr *attr = &member->attr;
	bool rejected = result == -EINVAL || result == -EOPNOTSUPP || result == -ENXIO;

	if (result == -EPERM && (attr->sample_type & PERF_SAMPLE_REGS_INTR)) {
		/* A kernel in lockdown refuses this field, even to root. */
		attr->sample_type &= ~(uint64_t)PERF_SAMPLE_REGS_INTR;
		attr->sample_regs_intr = 0;
	} else if (member_was_denied(result) && may_drop_kernel(member)) {
		attr->exclude_kernel = attr->exclude_hv = 1;
		member->user_only = true;
	} else if (rejected && member->event->most_precise && attr->precise_ip) {
		attr->precise_ip--;
	} else if (may_flip_guests(member, result)) {
		attr->exclude_guest = !attr->exclude_guest;
	} else {
		return false;
	}
	return true;
}

int member_open(struct host *host, struct member *member, struct open_mode mode,
		struct placement where, int group_fd)
{
	struct member attempt = *member;
	int result;

	if (member->attr.exclude_kernel && is_scheduler_event(member))
		return -EOPNOTSUPP;
	mode.inherit = mode.inherit && member_can_inherit(member);
	do
		result = open_as(host, &attempt, mode, where, group_fd);
	while (result < 0 && !member->settled && relax(&attempt, result));

	if (result >= 0) {
		*member = attempt;
		member->settled = true;
	} else if (result == -EINVAL && attempt.user_only && !member->user_only &&
		   member->event->pmu->kind == PMU_OTHER) {
		/* Such as msr, which cannot tell modes apart: privilege is what is lacking. */
		return -EACCES;
	}
	return result;
}

int member_try(struct host *host, struct member *member)
{
	const struct open_mode mode = { 0 };
	struct placement where = member_trial_place(member->event);
	uint64_t source = member->attr.sample_type & PERF_SAMPLE_DATA_SRC;
	int leader_fd = -1, fd;

	if (fit_is_topdown(member->event)) {
		struct member slots = member_of(member->event, member->request);

		slots.attr.config = FIT_SLOTS_CONFIG;
		leader_fd = member_open(host, &slots, mode, where, -1);
	}
	/* Since Sapphire Rapids, Linux gives a load's source only in a group with mem-loads-aux. */
	member->attr.sample_type &= ~source;
	fd = member_open(host, member, mode, where, MAX(leader_fd, -1));
	member->attr.sample_type |= source;
	host_perf_close(host, fd);
	host_perf_close(host, leader_fd);
	return MIN(fd, 0);
}

enum count_status member_caveat(const struct member *member, bool inherit, enum cause_kind *cause)
{
	const struct perf_event_attr *attr = &member->attr;

	*cause = CAUSE_NONE;
	if (event_attr_is_clock(&member->attr)) {
		if (!member->user_only && attr->exclude_kernel != attr->exclude_user)
			*cause = CAUSE_BOTH_MODES;
	} else if (member->user_only && !is_syscall_tracepoint(member)) {
		*cause = CAUSE_NO_KERNEL_MODE;
	} else if (attr->exclude_kernel && member_is_kernel_only(member)) {
		*cause = CAUSE_KERNEL_ONLY;
	} else if (inherit && !member_can_inherit(member)) {
		*cause = CAUSE_NOT_INHERITED;
	}
	return *cause ? COUNT_PARTIAL : COUNT_COUNTED;
}
