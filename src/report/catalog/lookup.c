#include "report/catalog/lookup.h"

#include "catalog/browse/walk.h"
#include "catalog/db/db.h"

static bool is_unknown(enum pmuinfo_status status)
{
	return status == PMUINFO_ERR_NOT_FOUND || status == PMUINFO_ERR_INVALID ||
	       status == PMUINFO_ERR_UNSUPPORTED;
}

static enum pmuinfo_status visit_models(const struct lookup *lookup, const char *word,
					lookup_fn *visit, void *context, struct pmuinfo_error *err)
{
	const struct cpu_model *models, *own;
	size_t count = 0, n_found = 0;
	struct db *db;
	enum pmuinfo_status status = catalog_db(lookup->catalog, &db, &own, err);

	if (!status)
		status = db_models(db, &models, &count, err);
	for (size_t i = 0; !status && i < count; i++) {
		struct catalog *catalog = NULL;

		status = catalog_open_model(lookup->catalog, &models[i], &catalog, err);
		if (!status)
			status = visit(catalog, word, context, err);
		catalog_free(catalog);
		n_found += !status;
		if (is_unknown(status))
			status = PMUINFO_OK;
	}
	if (status || n_found)
		return status;
	error_fill(err, PMUINFO_ERR_NOT_FOUND, 0, "no model has '%s'", word);
	error_hint(err, "'pmuinfo list --all-models WORD' searches their events");
	return PMUINFO_ERR_NOT_FOUND;
}

enum pmuinfo_status lookup_visit(const struct lookup *lookup, const char *word, lookup_fn *visit,
				 void *context, struct pmuinfo_error *err)
{
	return lookup->options->all_models ? visit_models(lookup, word, visit, context, err)
					   : visit(lookup->catalog, word, context, err);
}

void lookup_advise_model(const struct lookup *lookup)
{
	const struct cpu_model *model;
	struct db *db;

	if (lookup->options->model || lookup->options->all_models ||
	    catalog_db(lookup->catalog, &db, &model, NULL))
		return;
	array_for_each(word, lookup->words)
		if (!db_find_model(db, *word, &model, NULL) && model)
			notice_emit(lookup->document->notifier, NOTICE_INFO,
				    "for the events of that CPU, write --model %s", *word);
}
