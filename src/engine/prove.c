/* Trying a plan on the real PMUs. With software events alone, it makes no system call. */
#include <errno.h>

#include "engine/probe.h"
#include "engine/sampler.h"
#include "engine/state.h"
#include "engine/trial.h"

/* A group that has not been made to fit by then is reported as not scheduled. */
#define MAX_ROUNDS 64

struct member *engine_member(struct engine *engine, const struct plan_member *planned)
{
	struct member member;

	if (planned->request != PLAN_NO_REQUEST)
		return engine_requested_member(engine, planned);
	member = member_of(planned->event, PLAN_NO_REQUEST);
	if (engine->sampler)
		sampler_set_clock(&member);
	return arena_copy(&engine->arena, &member, sizeof(member));
}

const struct pmuinfo_error *engine_explain(struct engine *engine, const struct member *member,
					   struct placement where, int sys_errno)
{
	struct pmuinfo_error *failure = arena_alloc(&engine->arena, 1, sizeof(*failure));

	if (failure)
		member_explain(engine->host, member, where, sys_errno, failure);
	return failure;
}

/* Opens each hardware event alone, so that those which cannot be counted take up no counter. */
static enum pmuinfo_status vet_events(struct engine *engine, struct pmuinfo_error *err)
{
	for (size_t i = 0; i < engine->n_members; i++) {
		struct member *member = &engine->members[i];
		const struct event *event = member->event;
		struct placement where = member_trial_place(event);
		int fd;

		if (!planner_has_counters(event->pmu) || event->refusal || fit_is_topdown(event))
			continue;
		fd = member_open(engine->host, member, (struct open_mode){ 0 }, where, -1);
		host_perf_close(engine->host, fd);
		if (fd == -EMFILE || fd == -ENFILE || fd == -ENOMEM)
			return site_error(engine, -fd, err);
		if (fd >= 0)
			continue;
		/* The real open will be denied too, and knows better what to ask for. */
		if (member_was_denied(fd) && where.pid == 0 &&
		    !target_follows_tasks(engine_target(engine)))
			continue;
		engine->input.failures[i] = engine_explain(engine, member, where, -fd);
		if (!engine->input.failures[i])
			return error_no_memory(err);
	}
	return PMUINFO_OK;
}

static bool has_limit(const struct engine *engine, const struct pmu *pmu)
{
	array_for_each(limit, &engine->input.limits)
		if (limit->pmu == pmu)
			return true;
	return false;
}

/* The first `n_ran` of the group's members ran, and no more. False if out of memory. */
static bool learn(struct engine *engine, const struct plan_group *group, size_t n_ran)
{
	const struct pmu *pmu = group->pmu;
	struct misfit misfit = { .n_events = 0 };

	if (!has_limit(engine, pmu)) {
		struct counter_limit limit = { .pmu = pmu };

		if (pmu->kind == PMU_CORE)
			limit.n_general = probe_usable_counters(engine->host, pmu);
		else if (n_ran > 1)
			limit.n_general = (unsigned int)n_ran;
		if (limit.n_general && limit.n_general < group->n_general)
			return array_append(&engine->input.limits, limit);
	}

	/* Not for want of counters: two events may need the same one, or the same filter. */
	misfit.events = arena_alloc(&engine->arena, n_ran + 1, sizeof(const struct event *));
	if (!misfit.events)
		return false;
	for (size_t i = 0; i <= n_ran; i++)
		if (group->members.items[i].request != PLAN_NO_REQUEST)
			misfit.events[misfit.n_events++] = group->members.items[i].event;
	return array_append(&engine->input.misfits, misfit);
}

/* Sets *failed if the group must be packed again. False if out of memory. */
static bool try_group(struct engine *engine, const struct plan_group *group, bool *failed)
{
	struct member *members[FIT_MAX_EVENTS];
	size_t n = 0, n_ran, n_asked = 0;

	array_for_each(planned, &group->members) {
		if (planned->event->pmu != group->pmu || n == ARRAY_SIZE(members))
			break;
		members[n] = engine_member(engine, planned);
		if (!members[n++])
			return false;
		n_asked += planned->request != PLAN_NO_REQUEST;
	}
	if (n_asked < 2)
		return true;
	n_ran = trial_longest_group(engine->host, members, n);
	if (n_ran == 0 || n_ran == n)
		return true;
	*failed = true;
	return learn(engine, group, n_ran);
}

static bool try_plan(struct engine *engine, bool *failed)
{
	const struct pmu *failed_pmu = NULL;

	/* What one group teaches changes the later groups of its PMU. */
	array_for_each(group, &engine->plan.groups) {
		bool group_failed = false;

		if (!planner_has_counters(group->pmu) || group->pmu == failed_pmu)
			continue;
		if (!try_group(engine, group, &group_failed))
			return false;
		if (group_failed)
			failed_pmu = group->pmu;
	}
	*failed = failed_pmu != NULL;
	return true;
}

enum pmuinfo_status prove_plan(struct engine *engine, struct pmuinfo_error *err)
{
	bool trial = engine->input.trial_follows, failed = true;
	enum pmuinfo_status status = trial ? vet_events(engine, err) : PMUINFO_OK;

	for (int round = 0; !status && failed; round++) {
		plan_free(&engine->plan);
		status = planner_make(&engine->input, &engine->plan, err);
		failed = false;
		if (!status && trial && round < MAX_ROUNDS && !try_plan(engine, &failed))
			status = error_no_memory(err);
	}
	return status;
}
