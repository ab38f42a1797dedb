/* What list, show, encode, decode and export write about a catalog. */
#ifndef PMUINFO_REPORT_CATALOG_LOOKUP_H
#define PMUINFO_REPORT_CATALOG_LOOKUP_H

#include "catalog/catalog.h"
#include "report/document.h"

/* All of it is borrowed. */
struct lookup {
	struct host *host;
	struct catalog *catalog;
	const struct catalog_options *options; /* those that the catalog was opened with */
	const struct document *document;
	const struct strings *words; /* to search for, or the names or codes to look up */

	/* The command line, which JSON records. `arguments` ends in NULL. */
	const char *command;
	const char *const *arguments;
};

/* Whether the document takes free text, and not only the table that scripts read. */
static inline bool lookup_is_for_people(const struct lookup *lookup)
{
	return lookup->document->style == STYLE_TEXT && !lookup->document->columns;
}

/* For when nothing matches: advises --model if a word is the name of one. */
void lookup_advise_model(const struct lookup *lookup);

enum list_subject {
	LIST_EVENTS,
	LIST_PMUS,
	LIST_MODELS,
	LIST_METRICS,
};

struct list_options {
	enum list_subject subject;
	const char *versus; /* a model to compare the events with, or NULL */
	bool only_countable;
	bool verbose;
	bool is_paged; /* so a terminal can take more than one screen */
};

/* Writes what has all of the words. If nothing does, a notice says what to try. */
enum pmuinfo_status lookup_list(const struct lookup *lookup, const struct list_options *options,
				size_t *n_found, struct pmuinfo_error *err);

/* Explains the event or metric that each word names. */
enum pmuinfo_status lookup_show(const struct lookup *lookup, struct pmuinfo_error *err);

/* A row for each event that the words name. */
enum pmuinfo_status lookup_encode(const struct lookup *lookup, struct pmuinfo_error *err);

/* A row for each name of each code. A code that has no name gets a notice, and is counted. */
enum pmuinfo_status lookup_decode(const struct lookup *lookup, size_t *n_unknown,
				  struct pmuinfo_error *err);

typedef enum pmuinfo_status lookup_fn(struct catalog *catalog, const char *word, void *context,
				      struct pmuinfo_error *err);

/*
 * Calls `visit` with the catalog. With all_models it calls it with each model's catalog instead,
 * and fails only if no model knows the word.
 */
enum pmuinfo_status lookup_visit(const struct lookup *lookup, const char *word, lookup_fn *visit,
				 void *context, struct pmuinfo_error *err);

#endif
