#include "model/definition_set.h"

#include <string.h>

void def_list_free(struct def_list *list)
{
	array_free(&list->events);
	array_free(&list->metrics);
}

void def_set_free(struct def_set *set)
{
	array_for_each(model, &set->models)
		def_list_free(&model->defs);
	array_free(&set->models);
	array_free(&set->new_models);
	arena_free(&set->arena);
}

static int compare_models(const void *a, const void *b)
{
	return strcmp(((const struct model_defs *)a)->model, ((const struct model_defs *)b)->model);
}

void def_set_sort(struct def_set *set)
{
	array_sort(&set->models, compare_models);
}
