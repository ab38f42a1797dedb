#include "measure/metrics/operands.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "host/sys/sysfs.h"

/* POWER has tens of sockets, and tens of cores on a chip. */
#define MAX_CHIPS_OR_CORES 1024

/* How many of the target's CPUs are of the core type, and how many it has in all. */
static void count_cpus(struct facts *facts, const char *type, size_t *n_of_type, size_t *n_all)
{
	const struct idset *chosen = &facts->target->cpus;
	const struct pmu *const *pmus;
	size_t n_pmus = 0;

	if (catalog_host_pmus(facts->catalog, &pmus, &n_pmus, NULL))
		return;
	for (size_t i = 0; i < n_pmus; i++) {
		array_for_each(cpu, &pmus[i]->cpus) {
			if (pmus[i]->kind != PMU_CORE ||
			    (chosen->count && !idset_has(chosen, *cpu)))
				continue;
			*n_of_type += text_equal(pmus[i]->name, type);
			++*n_all;
		}
	}
}

const char *operand_core_type_ticks(struct facts *facts, struct arena *arena, const char *name,
				    bool *whole_machine)
{
	const char *rest = text_after(name, "msr/tsc,cpu="), *type;
	size_t length = rest ? strspn(rest, TEXT_LETTERS "_") : 0, n_of_type = 0, n_all = 0;
	const struct target *target = facts->target;

	if (!length || !text_equal(rest + length, "/") ||
	    !(type = arena_strndup(arena, rest, length)))
		return NULL;
	/* A task's ticks pass only while it runs, and then the reference clock counts the same. */
	if (!target || target_follows_tasks(target) || target->cgroups.count)
		return arena_printf(arena, "%s@CPU_CLK_UNHALTED.REF_TSC@", type);
	/* Every CPU has the same ticks, so the core type's are its share of the total. */
	count_cpus(facts, type, &n_of_type, &n_all);
	*whole_machine = true;
	return arena_printf(arena, "msr@tsc@ * %zu / %zu", n_of_type, n_all);
}

const char *operand_number(struct arena *arena, const char *name, unsigned int number)
{
	for (const char *mark; name && (mark = strstr(name, "=?"));)
		name = arena_printf(arena, "%.*s=%u%s", (int)(mark - name), name, number, mark + 2);
	return name;
}

enum pmuinfo_status operand_count_numbers(const struct facts *facts, const char *name,
					  unsigned int *out, struct pmuinfo_error *err)
{
	const char *file = strstr(name, "core=?") ? "coresperchip" : "sockets";
	int64_t count;

	if (facts->foreign ||
	    sysfs_read_int(facts->host, &count,
			   "/sys/bus/event_source/devices/hv_24x7/interface/%s", file))
		count = 1;
	if (count > MAX_CHIPS_OR_CORES)
		return error_set(err, PMUINFO_ERR_LIMIT, 0,
				 "hv_24x7/interface/%s is %" PRId64 ", and the limit is %d", file,
				 count, MAX_CHIPS_OR_CORES);
	*out = (unsigned int)MAX(count, 1);
	return PMUINFO_OK;
}

const char *operand_obstacle(struct arena *arena, const char *name, const char **event)
{
	static const struct {
		const char *ending;
		size_t n_kept; /* of its characters, by the event's own name */
		const char *what;
	} endings[] = {
		{ ":R", 0, "the retirement latency" },
		{ "/R", 1, "the retirement latency" },
		{ ":percore", 0, "the whole core's count" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		if (!text_ends_with(name, endings[i].ending))
			continue;
		*event = arena_strndup(
			arena, name, strlen(name) - strlen(endings[i].ending) + endings[i].n_kept);
		return endings[i].what;
	}
	return NULL;
}
