/* The entries of some vendor's tables, by model: what a reader hands to the user's catalog. */
#ifndef PMUINFO_MODEL_DEFINITION_SET_H
#define PMUINFO_MODEL_DEFINITION_SET_H

#include "base/arena.h"
#include "base/array.h"
#include "model/cpu_model.h"
#include "model/definition.h"

struct def_list {
	ARRAY(struct event_def) events;
	ARRAY(struct metric_def) metrics;
};

struct model_defs {
	const char *model;
	struct def_list defs;
};

/* All zeros is an empty set. */
struct def_set {
	ARRAY(struct model_defs) models;
	/* Models that the catalog lacks, and further CPU ids for those that it has. */
	ARRAY(struct cpu_model) new_models;
	struct arena arena;
};

void def_list_free(struct def_list *list);
void def_set_free(struct def_set *set);

/* Its models, by name. */
void def_set_sort(struct def_set *set);

#endif
