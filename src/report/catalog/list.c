/* The events that match a search, and advice when nothing does. */
#include "base/text.h"
#include "measure/metrics/library.h"
#include "report/catalog/metrics.h"
#include "report/catalog/rows.h"
#include "report/catalog/views.h"

/* With no pager, a terminal gets one screen of matches, but at least these. */
#define FEWEST_MATCHES_SHOWN 20
/* The width that a description needs, on top of the minimum for any cut column. */
#define DESCRIPTION_ROOM 16
#define DESCRIPTION_INDENT 4

enum {
	MATCH_EVENT = 1,
	MATCH_COUNTABLE = 6,
	MATCH_DESCRIPTION
};

static const struct column match_columns[] = {
	{ "model", COLUMN_OPTIONAL },
	{ "event" },
	{ "pmu" },
	{ "config", COLUMN_OPTIONAL },
	{ "config1", COLUMN_OPTIONAL },
	{ "modifiers", COLUMN_OPTIONAL },
	{ "countable", COLUMN_OPTIONAL },
	{ "description", COLUMN_CUT },
};

static const char *name_of(struct arena *arena, const struct catalog_row *row)
{
	if (row->pmu->kind != PMU_CORE && text_equal(row->leaf->source, "sysfs"))
		return arena_printf(arena, "%s/%s/", row->pmu->kernel_name, row->leaf->name);
	return row->leaf->name;
}

static const char *description_of(struct arena *arena, const struct catalog_row *row)
{
	const struct catalog_leaf *leaf = row->leaf;
	const char *text = leaf->description ? leaf->description : row->event->description;

	if (leaf->portable && leaf->alias)
		return arena_printf(arena, "%s: %s", leaf->alias, text_or_empty(text));
	return leaf->has_type && leaf->note ? leaf->note : text;
}

static const char *modifiers_of(struct arena *arena, const struct catalog_event *event)
{
	const char *text = "";

	for (size_t i = 0; text && i < event->n_modifiers; i++)
		text = arena_printf(arena, "%s%s%s", text, i ? " " : "", event->modifiers[i].name);
	return text;
}

static void add_match(const struct lookup *lookup, const struct list_options *options,
		      const struct catalog_row *row, bool foreign, struct table *table)
{
	const struct catalog_leaf *leaf = row->leaf;
	bool countable = !foreign && !catalog_row_check(lookup->catalog, row);
	bool has_code = leaf->encoded && !leaf->has_type && row->pmu->kind != PMU_TOOL &&
			row->pmu->kind != PMU_TRACEPOINT;

	table_add_row(table,
		      (struct cell[]){
			      cell_text(lookup->options->all_models ? row->pmu->model : NULL),
			      cell_toned(cell_text(name_of(&table->arena, row)), TONE_STRONG),
			      cell_text(row->pmu->name),
			      has_code ? cell_hex(leaf->code.config) : cell_empty(),
			      leaf->code.config1 ? cell_hex(leaf->code.config1) : cell_empty(),
			      cell_text(options->verbose ? modifiers_of(&table->arena, row->event)
							 : NULL),
			      foreign ? cell_empty()
				      : cell_toned(cell_bool(countable),
						   countable ? TONE_GOOD : TONE_DIM),
			      cell_text(description_of(&table->arena, row)),
		      });
}

static enum pmuinfo_status print_on_two_lines(const struct terminal *terminal,
					      const struct cell *cells, struct pmuinfo_error *err)
{
	struct table description = { .columns = &match_columns[MATCH_DESCRIPTION],
				     .n_columns = 1,
				     .headless = true };
	const struct cell *countable = &cells[MATCH_COUNTABLE];
	enum pmuinfo_status status;
	struct number_text scratch;

	terminal_print(terminal, TONE_STRONG, "%s", cell_format(&cells[MATCH_EVENT], &scratch));
	for (size_t i = 0; i < MATCH_COUNTABLE; i++) {
		if (i == MATCH_EVENT || cells[i].type == CELL_EMPTY)
			continue;
		terminal_print(terminal, TONE_DIM, "  ");
		if (cells[i].type == CELL_HEX)
			terminal_print(terminal, TONE_DIM, "%s=", match_columns[i].name);
		terminal_print(terminal, TONE_DIM, "%s", cell_format(&cells[i], &scratch));
	}
	if (countable->type != CELL_EMPTY)
		terminal_print(terminal, countable->tone, "  %scountable",
			       countable->uint ? "" : "not ");
	terminal_print(terminal, TONE_PLAIN, "\n");
	if (cells[MATCH_DESCRIPTION].type != CELL_EMPTY)
		table_add_row(&description, &cells[MATCH_DESCRIPTION]);
	status = terminal_table(terminal, &description, DESCRIPTION_INDENT, err);
	table_free(&description);
	return status;
}

static enum pmuinfo_status print_matches(const struct lookup *lookup,
					 const struct list_options *options,
					 const struct catalog_rows *rows, struct pmuinfo_error *err)
{
	const struct terminal *terminal = &lookup->document->terminal;
	struct table table = TABLE_OF(match_columns);
	bool one_screen = terminal->interactive && !options->verbose && !options->is_paged;
	size_t n_lines = MAX(terminal->height, FEWEST_MATCHES_SHOWN + 4) - 4;
	size_t shown = one_screen ? MIN(rows->count, n_lines) : rows->count;
	struct catalog_cpu cpu;
	enum pmuinfo_status status = catalog_cpu(lookup->catalog, &cpu, err);

	if (status)
		return status;
	for (size_t i = 0; i < shown; i++)
		add_match(lookup, options, &rows->items[i],
			  cpu.foreign || lookup->options->all_models, &table);
	if (!terminal->width || terminal_table_fits(terminal, &table, DESCRIPTION_ROOM)) {
		status = document_table(lookup->document, &table, err);
	} else {
		shown = one_screen ? MIN(shown, n_lines / 2) : shown;
		for (size_t i = 0; !status && i < shown; i++)
			status = print_on_two_lines(terminal, table_row(&table, i), err);
	}
	if (!status && shown < rows->count)
		terminal_print(terminal, TONE_DIM, "and %s more: add a word, or -v for all\n",
			       number_grouped(rows->count - shown).text);
	table_free(&table);
	return status;
}

static void keep_countable(struct catalog *catalog, struct catalog_rows *rows)
{
	size_t kept = 0;

	array_for_each(row, rows)
		if (!catalog_row_check(catalog, row))
			rows->items[kept++] = *row;
	rows->count = kept;
}

/* What "perf list hw" and "perf list sw" mean; else NULL. */
static const char *kind_in_perf(const char *word)
{
	if (text_equal(word, "hw"))
		return "hardware";
	return text_equal(word, "sw") ? "software" : NULL;
}

static enum pmuinfo_status view_events(const struct lookup *lookup,
				       const struct list_options *options, size_t *n_found,
				       struct pmuinfo_error *err)
{
	struct catalog_query query = {
		.words = lookup->words->items,
		.n_words = lookup->words->count,
		.ranked = true,
	};
	const char *kind = query.n_words == 1 ? kind_in_perf(query.words[0]) : NULL;
	struct catalog_rows rows = { 0 };
	enum pmuinfo_status status;

	if (kind)
		query.words = &kind;
	status = catalog_search(lookup->catalog, &query, &rows, err);
	if (options->only_countable)
		keep_countable(lookup->catalog, &rows);
	if (!status && lookup_is_for_people(lookup))
		status = print_matches(lookup, options, &rows, err);
	else if (!status)
		status = rows_write(lookup, &rows, err);
	*n_found = rows.count;
	array_free(&rows);
	return status;
}

/* The words may name a tracepoint, which the user may not be allowed to see. */
static void explain_unread_tracepoints(const struct lookup *lookup)
{
	struct notifier *notifier = lookup->document->notifier;
	const struct catalog_pmu *const *pmus;
	size_t count = 0;

	if (catalog_pmus(lookup->catalog, &pmus, &count, NULL))
		return;
	for (size_t i = 0; i < count; i++) {
		const struct pmuinfo_error *problem =
			pmus[i]->kind == PMU_TRACEPOINT
				? catalog_pmu_check(lookup->catalog, pmus[i])
				: NULL;
		size_t n_events = 0;

		if (problem && !catalog_count_events(lookup->catalog, pmus[i], &n_events, NULL) &&
		    !n_events) {
			notice_emit(notifier, NOTICE_INFO, "tracepoints were not searched: %s",
				    problem->message);
			notice_emit(notifier, NOTICE_INFO, "%s", problem->hint);
		}
	}
}

static bool matches_a_metric(struct catalog *catalog, const struct strings *words)
{
	struct metric_library library = { 0 };
	bool matches = false;

	if (words->count && !metric_library_load(&library, catalog, NULL))
		array_for_each(def, &library.defs)
			matches = matches || metric_def_has_words(*def, words);
	metric_library_release(&library);
	return matches;
}

static void explain_no_match(const struct lookup *lookup, bool of_events)
{
	const struct strings *words = lookup->words;
	struct notifier *notifier = lookup->document->notifier;
	const char *first = words->count ? words->items[0] : "";

	if (of_events && matches_a_metric(lookup->catalog, words)) {
		notice_emit(notifier, NOTICE_INFO,
			    "no event matches, but a metric does: add --metrics");
		return;
	}
	notice_emit(notifier, NOTICE_INFO, "nothing matches");
	lookup_advise_model(lookup);
	if (!of_events)
		return;
	if (text_after(first, "metric")) {
		notice_emit(notifier, NOTICE_INFO, "'pmuinfo list --metrics' shows the metrics");
	} else if (text_after(first, "0x")) {
		notice_emit(notifier, NOTICE_INFO, "'pmuinfo decode' finds the names of a code");
	} else {
		if (catalog_is_partial(lookup->catalog))
			notice_emit(notifier, NOTICE_INFO, CATALOG_PARTIAL_ADVICE);
		explain_unread_tracepoints(lookup);
	}
}

static enum pmuinfo_status list_subject(const struct lookup *lookup,
					const struct list_options *options, size_t *n_found,
					struct pmuinfo_error *err)
{
	switch (options->subject) {
	case LIST_PMUS:
		return view_pmus(lookup, options, n_found, err);
	case LIST_MODELS:
		return view_models(lookup, options, n_found, err);
	case LIST_METRICS:
		return explain_metric_list(lookup, n_found, err);
	case LIST_EVENTS:
		break;
	}
	if (lookup_is_for_people(lookup) && !lookup->words->count && !options->verbose &&
	    !lookup->options->all_models)
		return view_overview(lookup, options, n_found, err);
	return view_events(lookup, options, n_found, err);
}

enum pmuinfo_status lookup_list(const struct lookup *lookup, const struct list_options *options,
				size_t *n_found, struct pmuinfo_error *err)
{
	const struct host_files *other = lookup->host->files;
	enum pmuinfo_status status;

	if (other && *other->identity.host && lookup_is_for_people(lookup))
		terminal_print(&lookup->document->terminal, TONE_STRONG, "On %s\n",
			       other->identity.host);
	if (options->versus)
		return view_versus(lookup, options, n_found, err);
	status = list_subject(lookup, options, n_found, err);
	if (!status && !*n_found)
		explain_no_match(lookup, options->subject == LIST_EVENTS);
	return status;
}
