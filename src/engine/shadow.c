/*
 * Counting a live heir apart from its ancestor. Its inherited events can be read only as part of
 * the ancestor's, so a shadow counts it a second time, and that much is taken from the ancestor.
 */
#include "engine/state.h"
#include "engine/trial.h"

#define DESCRIPTOR_BUDGET 4096

static bool pmu_has_room(struct engine *engine, const struct pmu *pmu)
{
	const struct layout *layout = &engine->layout;
	struct member *members[FIT_MAX_EVENTS];
	size_t n = 0;
	int cpu = 0;

	array_for_each(slot, &layout->slots) {
		const struct lane *lane = &layout->lanes.items[slot->lane];

		if (slot->member->event->pmu != pmu || lane->omitted || (n && lane->cpu != cpu))
			continue;
		if (n == ARRAY_SIZE(members))
			return false;
		cpu = lane->cpu;
		members[n++] = slot->member;
		members[n++] = slot->member;
	}
	return trial_longest_group(engine->host, members, n) == n;
}

bool shadow_has_room(struct engine *engine)
{
	const struct pmu *tried = NULL;

	array_for_each(lane, &engine->layout.lanes) {
		if (lane->pmu->kind != PMU_CORE || lane->omitted || lane->pmu == tried)
			continue;
		tried = lane->pmu;
		if (!pmu_has_room(engine, tried))
			return false;
	}
	return true;
}

static bool matches_root(const struct site *site)
{
	for (size_t i = 0; i < site->layout->slots.count; i++)
		if (!site->counters[i].failure != !site->shadow_of->counters[i].failure)
			return false;
	return true;
}

struct site *shadow_open(struct engine *engine, struct site *root, pid_t pid, pid_t tid)
{
	size_t n_descriptors = (engine->n_open_shadows + 1) * root->layout->n_descriptors;
	struct site *site = NULL;

	if (n_descriptors <= DESCRIPTOR_BUDGET)
		site = site_add(engine, root->layout, (struct placement){ .pid = tid });
	if (!site)
		return NULL;
	site->pid = pid;
	site->tid = tid;
	site->shadow_of = root;
	if (site_open(engine, site, false) < 0 || !matches_root(site) ||
	    (engine->enabled && site_switch(engine, site, true) < 0)) {
		site_drop_from(engine, engine->sites.count - 1);
		return NULL;
	}
	engine->n_open_shadows++;
	return site;
}

void shadow_close(struct engine *engine, struct site *site)
{
	if (!site || !site->fds)
		return;
	site_read(engine, site);
	site_close(engine, site);
	engine->n_open_shadows--;
}

static bool is_live_shadow(const struct site *site)
{
	return site->shadow_of && !site->superseded;
}

/* What has been shown as the root's or another shadow's cannot be taken; the rest has to wait. */
static void take_from_root(struct counter *shadow, struct counter *root)
{
	uint64_t spoken_for = root->heirs.raw + root->marked.raw + root->shadows.raw;
	uint64_t wanted = sub_saturating(shadow->kernel.raw, shadow->marked.raw);
	uint64_t taken = MIN(wanted, sub_saturating(root->kernel.raw, spoken_for));

	root->shadows.raw += taken;
	shadow->shadows.raw = wanted - taken;
}

/* Its times, and what it had counted by the mark, are the shadow's for good. */
static void set_aside(const struct counter *shadow, struct counter *root)
{
	root->shadows.raw += shadow->marked.raw;
	root->shadows.enabled_ns += shadow->kernel.enabled_ns;
	root->shadows.running_ns += shadow->kernel.running_ns;
}

/* A root comes before its shadows. */
void shadow_settle(struct engine *engine)
{
	size_t n_slots = engine->layout.slots.count;

	array_for_each(each, &engine->sites) {
		struct site *site = *each;

		if (site->spread)
			for (size_t i = 0; i < n_slots; i++)
				site->counters[i].shadows = (struct reading){ 0 };
		if (is_live_shadow(site))
			for (size_t i = 0; i < n_slots; i++)
				set_aside(&site->counters[i], &site->shadow_of->counters[i]);
	}
	array_for_each(each, &engine->sites) {
		struct site *site = *each;

		if (is_live_shadow(site))
			for (size_t i = 0; i < n_slots; i++)
				take_from_root(&site->counters[i], &site->shadow_of->counters[i]);
	}
}
