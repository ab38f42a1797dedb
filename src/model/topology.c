#include "model/topology.h"

#include "base/intern.h"

static int compare_place(const void *key, const void *item)
{
	return COMPARE(*(const int *)key, ((const struct cpu_place *)item)->cpu);
}

const struct cpu_place *topology_find(const struct topology *topology, int cpu)
{
	if (!topology->places.count)
		return NULL;
	return bsearch(&cpu, topology->places.items, topology->places.count,
		       sizeof(struct cpu_place), compare_place);
}

static bool make_cores_distinct(struct topology *topology)
{
	struct intern numbers = { 0 }, cores = { 0 };
	ARRAY(int) first_cpus = { 0 };
	bool ok = true;

	array_for_each(place, &topology->places) {
		const int path[] = { place->socket, place->die, place->core, place->cluster };

		ok = ok && intern_add(&numbers, path, 3 * sizeof(int)) != INTERN_NONE &&
		     intern_add(&cores, path, sizeof(path)) != INTERN_NONE &&
		     (first_cpus.count == cores.keys.count ||
		      array_append(&first_cpus, place->cpu));
	}
	array_for_each(place, &topology->places) {
		const int path[] = { place->socket, place->die, place->core, place->cluster };

		if (ok && numbers.keys.count < cores.keys.count)
			place->core = first_cpus.items[intern_find(&cores, path, sizeof(path))];
	}
	intern_free(&numbers);
	intern_free(&cores);
	array_free(&first_cpus);
	return ok;
}

bool topology_summarize(struct topology *topology)
{
	struct intern sockets = { 0 }, dies = { 0 }, cores = { 0 };
	bool ok = make_cores_distinct(topology);

	array_for_each(place, &topology->places) {
		const int path[] = { place->socket, place->die, place->core };

		ok = ok && intern_add(&sockets, path, sizeof(int)) != INTERN_NONE &&
		     intern_add(&dies, path, 2 * sizeof(int)) != INTERN_NONE &&
		     intern_add(&cores, path, sizeof(path)) != INTERN_NONE;
	}
	topology->n_sockets = (unsigned int)sockets.keys.count;
	topology->n_dies = (unsigned int)dies.keys.count;
	topology->n_cores = (unsigned int)cores.keys.count;
	topology->smt = topology->n_cores < topology->places.count;

	intern_free(&sockets);
	intern_free(&dies);
	intern_free(&cores);
	return ok;
}

void topology_free(struct topology *topology)
{
	array_free(&topology->online);
	array_free(&topology->places);
	*topology = (struct topology){ 0 };
}
