/* The online CPUs, and the core, cluster, cache, die, socket and memory node of each. */
#ifndef PMUINFO_MODEL_TOPOLOGY_H
#define PMUINFO_MODEL_TOPOLOGY_H

#include "base/idset.h"

/* The kernel's numbers, which may be sparse; 0 where it gives none. */
struct cpu_place {
	int cpu;
	int core; /* distinct within its die only */
	int die;  /* distinct within its socket only */
	int socket;
	int node;
	int cluster;
	int l3; /* its last-level cache, of which a die may have several */
};

/* All zeros is an empty one. */
struct topology {
	struct idset online;
	ARRAY(struct cpu_place) places; /* in the order of `online` */
	unsigned int n_cores;
	unsigned int n_dies;
	unsigned int n_sockets;
	bool smt; /* some core runs more than one online CPU */
};

/* NULL for a CPU that is not online. */
const struct cpu_place *topology_find(const struct topology *topology, int cpu);

/*
 * Works out the totals from the places. Where the kernel numbers cores anew in each cluster, as on
 * some Arm boards, each core gets the number of its first CPU. False if out of memory.
 */
bool topology_summarize(struct topology *topology);

/* Leaves it empty and usable. */
void topology_free(struct topology *topology);

#endif
