/* A bare "list" on a machine whose hardware counters cannot be used: one screen, remedies first. */
#include "base/intern.h"
#include "base/text.h"
#include "report/catalog/views.h"
#include "simulate/events.h"

#define LABEL_WIDTH 12
#define TEXT_COLUMN (2 + LABEL_WIDTH)
/* For a file or a pipe. */
#define PAGE_WIDTH 80
#define SOFTWARE_LINES 3
#define SIMULATED_LINES 4

struct screen {
	struct catalog *catalog;
	const struct terminal *terminal;
	const struct catalog_pmu *const *pmus;
	size_t n_pmus;
	const char *title; /* until the first row under it is printed */
	enum tone title_tone;
	size_t n_rows;
	struct intern names;	/* for the next row */
	struct strings refused; /* software events that cannot be counted */
	struct arena arena;
};

static void add_name(struct screen *screen, const char *name)
{
	screen->arena.failed |= !name || !intern_keep(&screen->names, name);
}

static size_t room_of(const struct screen *screen)
{
	return (screen->terminal->width ?: PAGE_WIDTH) - TEXT_COLUMN;
}

static void print_row(struct screen *screen, const char *label, enum tone tone, const char *text)
{
	if (screen->title)
		terminal_print(screen->terminal, screen->title_tone, "%s\n", screen->title);
	screen->title = NULL;
	screen->n_rows++;
	for (text = text_or_empty(text); *text; label = "") {
		size_t length = terminal_line_length(text, room_of(screen));

		terminal_print(screen->terminal, TONE_STRONG, "  %-*s ", LABEL_WIDTH - 1, label);
		terminal_print(screen->terminal, tone, "%.*s\n", (int)length, text);
		text += length + strspn(text + length, " \n");
	}
}

/* As many of the names as fit, and the number of the others. */
static void print_names(struct screen *screen, const char *label, size_t max_lines)
{
	const size_t count = screen->names.keys.count, room = room_of(screen);
	size_t n_lines = 1, used = 0, shown;
	struct buffer text = { 0 };

	for (shown = 0; shown < count; shown++) {
		const char *name = intern_text(&screen->names, (uint32_t)shown);
		size_t width = terminal_width_of(name) + strlen(",");
		size_t reserve = shown + 1 < count ? strlen(" and 9999 more") : 0;

		if (used && used + width > room) {
			n_lines++;
			used = 0;
		}
		if (shown && n_lines >= max_lines &&
		    (n_lines > max_lines || used + width + reserve > room))
			break;
		buffer_separate(&text, ", ");
		buffer_add_text(&text, name);
		used += width + strlen(" ");
	}
	if (shown < count)
		buffer_printf(&text, " and %zu more", count - shown);
	if (count)
		print_row(screen, label, TONE_PLAIN, buffer_text(&text));
	intern_free(&screen->names);
	screen->arena.failed |= text.failed;
	buffer_free(&text);
}

/* Adds those that are countable. Each is tried once, as opening some patches the kernel's code. */
static enum pmuinfo_status add_events(struct screen *screen, const struct catalog_pmu *pmu,
				      struct pmuinfo_error *err)
{
	const struct catalog_event *events;
	size_t count;
	enum pmuinfo_status status =
		catalog_event_names(screen->catalog, pmu, &events, &count, err);

	for (size_t i = 0; !status && i < count; i++) {
		struct catalog_row row = { pmu, NULL, &events[i], events[i].leaves };

		if (!catalog_row_check(screen->catalog, &row))
			add_name(screen, text_equal(row.leaf->source, "sysfs")
						 ? arena_printf(&screen->arena, "%s/%s/",
								pmu->kernel_name, row.leaf->name)
						 : row.event->name);
		else if (pmu->kind == PMU_SOFTWARE)
			screen->arena.failed |= !array_append(&screen->refused, row.event->name);
	}
	return status;
}

static enum pmuinfo_status print_countable(struct screen *screen, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	screen->title = "COUNTABLE HERE, with 'pmuinfo stat -e EVENT -- COMMAND'";
	screen->title_tone = TONE_GOOD;
	for (size_t i = 0; !status && i < screen->n_pmus; i++) {
		const struct catalog_pmu *pmu = screen->pmus[i];

		if (!pmu->present || catalog_pmu_check(screen->catalog, pmu))
			continue;
		if (pmu->kind == PMU_BREAKPOINT)
			print_row(screen, pmu->name, TONE_PLAIN, "mem:ADDRESS[/LENGTH][:r|w|rw|x]");
		else if (pmu->kind == PMU_TRACEPOINT)
			print_row(screen, pmu->name, TONE_PLAIN,
				  "SYSTEM:NAME; see 'pmuinfo list tracepoint' or 'list sched:'");
		else
			status = add_events(screen, pmu, err);
		if (pmu->kind == PMU_SOFTWARE || pmu->kind == PMU_TOOL)
			print_names(screen, pmu->name, SOFTWARE_LINES);
	}
	print_names(screen, "other", 1);
	return status;
}

static bool is_simulated(struct screen *screen, const struct catalog_leaf *leaf)
{
	struct request request;

	if (leaf->portable)
		return simulated_event_named(leaf->name, &standard_caches).costs;
	return leaf->has_type &&
	       !catalog_resolve_one(screen->catalog, leaf->name, &request, NULL) &&
	       simulated_event_find(&request, &standard_caches).costs;
}

static enum pmuinfo_status print_simulated(struct screen *screen, struct pmuinfo_error *err)
{
	char *defaults = arena_strdup(&screen->arena, SIMULATED_DEFAULT_EVENTS);
	enum pmuinfo_status status = PMUINFO_OK;

	while (defaults)
		add_name(screen, strsep(&defaults, ","));
	for (size_t i = 0; !status && i < screen->n_pmus && screen->pmus[i]->kind == PMU_CORE;
	     i++) {
		const struct catalog_event *events;
		size_t count;

		status =
			catalog_event_names(screen->catalog, screen->pmus[i], &events, &count, err);
		for (size_t j = 0; !status && j < count; j++)
			if (is_simulated(screen, events[j].leaves))
				add_name(screen, events[j].name);
	}
	screen->title = "CAN BE SIMULATED, with 'pmuinfo stat --simulate -e EVENT -- COMMAND'";
	screen->title_tone = TONE_GOOD;
	print_names(screen, "hardware", SIMULATED_LINES);
	print_row(screen, "", TONE_DIM, "'man pmuinfo-stat' lists them all, under SIMULATION");
	return status;
}

static void print_problem(struct screen *screen, const char *label,
			  const struct pmuinfo_error *problem)
{
	print_row(screen, label, TONE_WARN, problem->message);
	print_row(screen, "", TONE_PLAIN, problem->hint);
}

static void print_known(struct screen *screen)
{
	screen->title = "KNOWN, BUT NOT COUNTABLE HERE";
	screen->title_tone = TONE_WARN;
	print_problem(screen, screen->pmus[0]->name,
		      catalog_pmu_check(screen->catalog, screen->pmus[0]));
	array_for_each(name, &screen->refused)
		add_name(screen, *name);
	for (size_t i = 0; i < screen->n_pmus; i++) {
		const struct catalog_pmu *pmu = screen->pmus[i];
		const struct pmuinfo_error *problem;

		if (!pmu->present || pmu->kind == PMU_CORE)
			continue;
		problem = catalog_pmu_check(screen->catalog, pmu);
		if (problem && pmu->kind == PMU_TRACEPOINT)
			print_row(screen, pmu->name, TONE_WARN, problem->message);
		else if (problem)
			add_name(screen, pmu->name);
	}
	print_names(screen, "other", 1);
}

enum pmuinfo_status view_first_screen(const struct lookup *lookup,
				      const struct list_options *options, size_t *n_found,
				      struct pmuinfo_error *err)
{
	struct screen screen = { lookup->catalog, &lookup->document->terminal };
	enum pmuinfo_status status = catalog_pmus(screen.catalog, &screen.pmus, &screen.n_pmus, err)
					     ?: print_countable(&screen, err);

	if (!status && !options->only_countable &&
	    (host_is_here(lookup->host) || host_is_snapshot(lookup->host)))
		status = print_simulated(&screen, err);
	if (!status && !options->only_countable)
		print_known(&screen);
	if (!status && screen.arena.failed)
		status = error_no_memory(err);
	*n_found = screen.n_rows;
	intern_free(&screen.names);
	array_free(&screen.refused);
	arena_free(&screen.arena);
	return status;
}
