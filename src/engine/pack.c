/*
 * Packing one PMU's events into groups. Events that belong together are joined into clusters,
 * as long as each cluster still fits the PMU; the clusters are then placed first-fit, largest
 * first.
 */
#include "engine/bucket.h"
#include "engine/fit.h"

/* No core that Linux supports today has fewer. */
#define GUESSED_COUNTERS 4

struct cluster {
	ARRAY(struct plan_member) members;
	unsigned int braces;
	bool closed;	/* the user's braces, or a pinned event: it takes no others */
	struct fit fit; /* while clusters are merged: its members, beside the resident ones */
};

struct packer {
	const struct bucket *bucket;
	const struct planner_input *input;
	struct plan *plan;
	unsigned int n_counters;
	bool measured;
	struct fit resident;	  /* what is on the PMU all the time */
	struct cluster *clusters; /* as many as the bucket has members; some become empty */
	size_t *cluster_of;	  /* for each member */
	size_t first_group;
};

static bool is_pinned(const struct cluster *cluster)
{
	array_for_each(member, &cluster->members)
		if (member->event->attr.pinned)
			return true;
	return false;
}

static bool has_event(const struct cluster *cluster, const struct event *event)
{
	array_for_each(member, &cluster->members)
		if (member->event == event)
			return true;
	return false;
}

static bool holds_misfit(const struct packer *packer, const struct cluster *cluster)
{
	array_for_each(misfit, &packer->input->misfits) {
		size_t n = 0;

		while (n < misfit->n_events && has_event(cluster, misfit->events[n]))
			n++;
		if (n == misfit->n_events)
			return true;
	}
	return false;
}

static void add_to_fit(struct fit *fit, const struct cluster *cluster)
{
	array_for_each(member, &cluster->members)
		fit_add(fit, member->event);
}

static bool fits(const struct packer *packer, const struct cluster *cluster)
{
	struct fit fit = packer->resident;

	if (!is_pinned(cluster))
		add_to_fit(&fit, cluster);
	return fit_holds(&fit) && !holds_misfit(packer, cluster);
}

static bool append_cluster(struct cluster *to, const struct cluster *from)
{
	array_for_each(member, &from->members)
		if (!array_append(&to->members, *member))
			return false;
	return true;
}

/* Gives the members of cluster `from` to cluster `to`, which has a copy of them already. */
static void dissolve(struct packer *packer, size_t from, size_t to)
{
	for (size_t i = 0; i < packer->bucket->members.count; i++)
		if (packer->cluster_of[i] == from)
			packer->cluster_of[i] = to;
	packer->clusters[from].members.count = 0;
}

typedef bool member_test(const struct packer *packer, const struct plan_member *member,
			 const void *context);

/* Joins the open clusters of the chosen members, if they fit or `force` is set. */
static bool join(struct packer *packer, member_test *chosen, const void *context, bool force)
{
	struct idset parts = { 0 };
	struct cluster *whole;
	size_t before;
	bool ok = true;

	for (size_t i = 0; i < packer->bucket->members.count && ok; i++)
		if (!packer->clusters[packer->cluster_of[i]].closed &&
		    chosen(packer, &packer->bucket->members.items[i], context))
			ok = idset_add(&parts, (int)packer->cluster_of[i]);
	if (ok && parts.count > 1) {
		whole = &packer->clusters[parts.items[0]];
		before = whole->members.count;
		for (size_t i = 1; i < parts.count && ok; i++)
			ok = append_cluster(whole, &packer->clusters[parts.items[i]]);
		if (ok && (force || fits(packer, whole)))
			for (size_t i = 1; i < parts.count; i++)
				dissolve(packer, (size_t)parts.items[i], (size_t)parts.items[0]);
		else
			whole->members.count = before;
	}
	array_free(&parts);
	return ok;
}

static const struct request *request_of(const struct packer *packer,
					const struct plan_member *member)
{
	return &packer->input->requests->items[member->request];
}

static bool in_braces(const struct packer *packer, const struct plan_member *member,
		      const void *braces)
{
	return request_of(packer, member)->braces == *(const unsigned int *)braces;
}

static bool in_topdown(const struct packer *packer UNUSED, const struct plan_member *member,
		       const void *context UNUSED)
{
	return fit_is_slots(member->event) || fit_is_topdown(member->event);
}

static bool in_set(const struct packer *packer UNUSED, const struct plan_member *member,
		   const void *context)
{
	const struct request_set *set = context;

	for (size_t i = 0; i < set->n_requests; i++)
		if (set->requests[i] == member->request)
			return true;
	return false;
}

static bool join_braces(struct packer *packer, bool weak)
{
	unsigned int last = 0;

	for (size_t i = 0; i < packer->bucket->members.count; i++) {
		const struct request *request =
			request_of(packer, &packer->bucket->members.items[i]);

		if (!request->braces || request->braces == last || request->weak != weak)
			continue;
		last = request->braces;
		if (!join(packer, in_braces, &request->braces, !weak))
			return false;
		if (!weak) {
			packer->clusters[packer->cluster_of[i]].braces = request->braces;
			packer->clusters[packer->cluster_of[i]].closed = true;
		}
	}
	return true;
}

static bool form_clusters(struct packer *packer)
{
	const struct planner_input *input = packer->input;
	size_t n = packer->bucket->members.count;

	for (size_t i = 0; i < n; i++) {
		packer->cluster_of[i] = i;
		if (!array_append(&packer->clusters[i].members, packer->bucket->members.items[i]))
			return false;
	}
	if (!join_braces(packer, false))
		return false;
	for (size_t i = 0; i < n; i++) {
		struct cluster *cluster = &packer->clusters[i];

		if (is_pinned(cluster))
			add_to_fit(&packer->resident, cluster);
		if (is_pinned(cluster) ||
		    (cluster->members.count && cluster->members.items[0].event->attr.exclusive))
			cluster->closed = true;
	}
	if (!join(packer, in_topdown, NULL, false) || !join_braces(packer, true))
		return false;
	for (size_t i = 0; i < input->n_sets; i++)
		if (!join(packer, in_set, &input->sets[i], false))
			return false;
	return true;
}

static bool has_watchdog(const struct packer *packer)
{
	return packer->input->nmi_watchdog && packer->bucket->common.pmu->kind == PMU_CORE;
}

static const struct pmuinfo_error *explain_braces(const struct packer *packer,
						  const struct cluster *cluster)
{
	struct pmuinfo_error *cause = arena_alloc(&packer->plan->arena, 1, sizeof(*cause));
	const struct pmu *pmu = packer->bucket->common.pmu;
	struct fit fit = fit_on(pmu, packer->n_counters);
	const char *held = has_watchdog(packer) ? ", and the NMI watchdog holds a counter" : "";
	const char *other_fix = "";
	unsigned int needed;

	if (!cause)
		return NULL;
	add_to_fit(&fit, cluster);
	needed = fit_general_needed(&fit);
	if (needed > packer->n_counters)
		error_fill(
			cause, PMUINFO_ERR_RESOURCE, 0,
			"its group does not fit: it needs %u counters at once, and %s has %u%s%s",
			needed, pmu->name, packer->n_counters, packer->measured ? " free" : "",
			held);
	else
		error_fill(cause, PMUINFO_ERR_RESOURCE, 0,
			   "its group does not fit: its %zu events compete for counters of %s%s",
			   cluster->members.count, pmu->name, held);
	if (has_watchdog(packer) && needed <= packer->n_counters + packer->measured)
		other_fix = ", or try 'sudo sysctl kernel.nmi_watchdog=0'";
	error_hint(cause, "drop the braces, or write {...}:W to let the group be split%s",
		   other_fix);
	return cause;
}

static bool omit_cluster(struct packer *packer, struct cluster *cluster)
{
	const struct pmuinfo_error *cause = explain_braces(packer, cluster);

	array_for_each(member, &cluster->members)
		if (!bucket_omit(packer->bucket, *member, cause, packer->plan))
			return false;
	cluster->members.count = 0;
	return true;
}

static int compare_clusters(const void *left, const void *right)
{
	const struct cluster *a = left, *b = right;

	if (a->members.count != b->members.count || !a->members.count)
		return COMPARE(b->members.count, a->members.count);
	return COMPARE(a->members.items[0].request, b->members.items[0].request);
}

/* Empties `from` into `to`, if they fit together. False if out of memory. */
static bool try_merge(const struct packer *packer, struct cluster *to, struct cluster *from)
{
	size_t before = to->members.count;
	struct fit both = to->fit;

	add_to_fit(&both, from);
	if (!fit_holds(&both))
		return true;
	if (!append_cluster(to, from))
		return false;
	if (holds_misfit(packer, to)) {
		to->members.count = before;
	} else {
		to->fit = both;
		from->members.count = 0;
	}
	return true;
}

static bool is_open(const struct cluster *cluster)
{
	return cluster->members.count && !cluster->closed;
}

/* Leaves one cluster for each group. */
static bool merge_clusters(struct packer *packer)
{
	struct cluster *clusters = packer->clusters;
	size_t n = packer->bucket->members.count;

	qsort(clusters, n, sizeof(*clusters), compare_clusters);
	for (struct cluster *from = clusters; from < clusters + n; from++) {
		if (from->closed && from->members.count > 1 && !fits(packer, from) &&
		    !omit_cluster(packer, from))
			return false;
		for (struct cluster *to = clusters; to < from && is_open(from); to++)
			if (is_open(to) && !try_merge(packer, to, from))
				return false;
		if (is_open(from)) {
			from->fit = packer->resident;
			add_to_fit(&from->fit, from);
		}
	}
	return true;
}

/* Only a leader can be pinned, and only slots can lead topdown events. */
static int compare_members(const void *left, const void *right)
{
	const struct plan_member *a = left, *b = right;

	if (fit_is_slots(a->event) != fit_is_slots(b->event))
		return fit_is_slots(a->event) ? -1 : 1;
	if (a->event->attr.pinned != b->event->attr.pinned)
		return a->event->attr.pinned ? -1 : 1;
	return COMPARE(a->request, b->request);
}

static bool supply_slots(struct plan *plan, struct cluster *cluster)
{
	const struct event *topdown = NULL;
	struct event *slots;

	array_for_each(member, &cluster->members) {
		if (fit_is_slots(member->event))
			return true;
		if (fit_is_topdown(member->event))
			topdown = member->event;
	}
	if (!topdown)
		return true;
	slots = arena_copy(&plan->arena, topdown, sizeof(*topdown));
	if (!slots)
		return false;
	slots->name = "slots";
	slots->attr.config = FIT_SLOTS_CONFIG;
	return array_append(&cluster->members, (struct plan_member){ slots, PLAN_NO_REQUEST });
}

static bool add_group(struct packer *packer, struct cluster *cluster)
{
	struct fit fit = fit_on(packer->bucket->common.pmu, packer->n_counters);
	struct plan_group *group;

	if (!supply_slots(packer->plan, cluster))
		return false;
	array_sort(&cluster->members, compare_members);
	group = bucket_add_group(packer->bucket, packer->plan);
	if (!group)
		return false;
	array_for_each(member, &cluster->members)
		if (!array_append(&group->members, *member))
			return false;
	add_to_fit(&fit, cluster);
	group->braces = cluster->braces;
	group->n_general = planner_has_counters(group->pmu) ? fit_general_needed(&fit) : 0;
	return true;
}

/* True if the PMU's groups cannot all be on it at once. */
static bool is_crowded(const struct packer *packer)
{
	struct fit fit = packer->resident;
	size_t n_open = 0;

	for (size_t i = 0; i < packer->bucket->members.count; i++) {
		const struct cluster *cluster = &packer->clusters[i];

		if (!is_pinned(cluster))
			add_to_fit(&fit, cluster);
		n_open += is_open(cluster);
	}
	return planner_has_counters(packer->bucket->common.pmu) && (n_open > 1 || !fit_holds(&fit));
}

static void share_time(struct packer *packer)
{
	struct plan *plan = packer->plan;
	unsigned int pass = 0;

	for (size_t i = packer->first_group; i < plan->groups.count; i++) {
		struct plan_group *group = &plan->groups.items[i];

		if (group->members.items[0].event->attr.pinned)
			continue;
		if (packer->input->passes)
			group->pass = pass++;
		else
			group->multiplexed = true;
	}
}

/* Says why there is more than one group. */
static bool note_crowding(const struct packer *packer)
{
	const struct pmu *pmu = packer->bucket->common.pmu;
	struct plan *plan = packer->plan;
	const char *source = packer->measured	       ? "usable general counters, by trial"
			     : pmu->n_general_counters ? "general counters"
						       : "general counters, at a guess";
	const char *held = has_watchdog(packer) ? "; the NMI watchdog holds a counter, which "
						  "'sudo sysctl kernel.nmi_watchdog=0' frees"
						: "";
	const char *note = arena_printf(&plan->arena, "%s has %u %s%s", pmu->family,
					packer->n_counters, source, held);

	if (!note)
		return false;
	array_for_each(other, &plan->notes)
		if (strcmp(*other, note) == 0)
			return true;
	return array_append(&plan->notes, note);
}

static void count_counters(struct packer *packer)
{
	const struct pmu *pmu = packer->bucket->common.pmu;
	bool guess = pmu->kind == PMU_CORE && !packer->input->trial_follows;

	packer->n_counters = guess ? GUESSED_COUNTERS : FIT_MAX_GENERAL;
	if (pmu->n_general_counters)
		packer->n_counters = MIN(pmu->n_general_counters, FIT_MAX_GENERAL);
	array_for_each(limit, &packer->input->limits) {
		if (limit->pmu == pmu) {
			packer->n_counters = limit->n_general;
			packer->measured = true;
		}
	}
	packer->resident = fit_on(pmu, packer->n_counters);
	/* A trial has seen already whether the watchdog takes a general counter. */
	if (has_watchdog(packer) && (!packer->measured || fit_has_cycle_counter(pmu)))
		fit_add_watchdog(&packer->resident);
}

static bool pack(struct packer *packer)
{
	bool crowded;

	count_counters(packer);
	if (!form_clusters(packer) || !merge_clusters(packer))
		return false;
	crowded = is_crowded(packer);
	for (size_t i = 0; i < packer->bucket->members.count; i++)
		if (packer->clusters[i].members.count && !add_group(packer, &packer->clusters[i]))
			return false;
	if (!crowded || packer->plan->groups.count - packer->first_group < 2)
		return true;
	share_time(packer);
	return note_crowding(packer);
}

bool bucket_pack(const struct bucket *bucket, const struct planner_input *input, struct plan *plan)
{
	size_t n = bucket->members.count;
	struct packer packer = {
		.bucket = bucket,
		.input = input,
		.plan = plan,
		.clusters = calloc(n, sizeof(struct cluster)),
		.cluster_of = calloc(n, sizeof(size_t)),
		.first_group = plan->groups.count,
	};
	bool ok = packer.clusters && packer.cluster_of && pack(&packer);

	for (size_t i = 0; packer.clusters && i < n; i++)
		array_free(&packer.clusters[i].members);
	free(packer.clusters);
	free(packer.cluster_of);
	return ok;
}
