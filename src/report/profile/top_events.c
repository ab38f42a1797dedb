/* One table for several events, which by default fits the screen. */
#include <math.h>

#include "analysis/profile/site_table.h"
#include "base/text.h"
#include "report/profile/event_columns.h"
#include "report/profile/remarks.h"
#include "report/profile/top.h"

#define SHARE_WIDTH 8
#define USED_WIDTH 8
#define NAME_WIDTH 24
#define LABEL_WIDTH 36
#define MODULE_WIDTH 22
#define MIN_ROWS 5
#define MAX_ROWS 30

struct overview {
	const struct profile_view *view;
	const struct event_set *set;
	struct top_options options;
	struct site_table sites;
	size_t name_width;
	bool has_modules;
};

/* A column for the module, or for the used share of lines, may come before the name. */
static size_t name_column(const struct overview *overview)
{
	return overview->has_modules || overview->set->has_line_use;
}

/* Without a column for modules, a name that comes again is followed by its own. */
static void add_rows(const struct overview *overview, struct event_columns *columns)
{
	struct intern names = { 0 };
	struct buffer title = { 0 };

	array_for_each(row, &overview->sites.rows) {
		size_t n_names = names.keys.count;

		buffer_set_length(&title, 0);
		report_add_site(&title, columns->document, row->site, overview->name_width);
		if (overview->has_modules)
			columns->after[0] = cell_toned(cell_text(row->site->module), TONE_DIM);
		else if (intern_add_text(&names, buffer_text(&title)) < n_names)
			buffer_printf(&title, " (%s)", row->site->module);
		columns->cells[0] = event_columns_share(columns, row->weight);
		if (!isnan(row->used_percent))
			columns->after[0] = cell_printf(&columns->table, "%s%%",
							number_fixed(row->used_percent, 1).text);
		columns->after[name_column(overview)] = cell_text(title.data);
		event_columns_add_row(columns, row->values, false);
	}
	columns->arena.failed |= title.failed;
	intern_free(&names);
	buffer_free(&title);
}

static enum pmuinfo_status put_overview(const struct overview *overview,
					const struct document *document, struct pmuinfo_error *err)
{
	const struct grouping *grouping = &overview->view->grouping;
	struct event_columns columns = { document, overview->set };
	struct column own[3] = {
		{ overview->options.by_total ? "total%" : "self%", COLUMN_RIGHT },
		{ "module", COLUMN_CUT },
	};
	enum pmuinfo_status status = remarks_write_before(document, overview->set, true, NULL, err);

	if (status)
		return status;
	if (overview->set->has_line_use)
		own[1] = (struct column){ "used%", COLUMN_RIGHT };
	/* The end of a label, such as a field's name, may be all that tells two rows apart. */
	own[1 + name_column(overview)] = (struct column){
		grouping->label ?: "function",
		grouping->kind == SITE_LABEL ? COLUMN_WRAP : COLUMN_CUT,
	};
	if (!event_columns_begin(&columns, own, 2 + name_column(overview), 1))
		return error_no_memory(err);
	event_columns_add_totals(&columns, name_column(overview));
	add_rows(overview, &columns);
	status = event_columns_end(&columns, err);
	if (status)
		return status;
	report_put_omitted(document, overview->sites.n_omitted, "Smaller rows", &overview->options);
	if (overview->set->has_line_use)
		report_put_line(document, TONE_DIM,
				"used%: how much of each line fetched into L1 was used before its "
				"eviction.");
	if (event_set_n_ranking(overview->set) > 1 && !overview->options.by_total &&
	    !site_is_from_labels(grouping->kind))
		report_put_line(document, TONE_DIM,
				"A wait counts in the program's own function; --tree shows the "
				"call that blocked.");
	return remarks_write(document, overview->set, true, NULL, err);
}

static enum pmuinfo_status count_lines(const struct overview *overview, struct document document,
				       size_t *out, struct pmuinfo_error *err)
{
	enum pmuinfo_status status;
	char *text = NULL;
	size_t length = 0;

	document.terminal.stream = open_memstream(&text, &length);
	if (!document.terminal.stream)
		return error_no_memory(err);
	status = put_overview(overview, &document, err);
	if (fclose(document.terminal.stream) && !status)
		status = error_no_memory(err);
	*out = 0;
	for (size_t i = 0; !status && i < length; i++)
		*out += text[i] == '\n';
	free(text);
	return status;
}

/* Leaves a line for the shell's prompt. */
static enum pmuinfo_status fit_height(struct overview *overview, const struct document *document,
				      struct pmuinfo_error *err)
{
	size_t height = document->terminal.height ?: SCREEN_HEIGHT, n_lines = height;
	enum pmuinfo_status status = PMUINFO_OK;

	for (size_t n = MAX_ROWS; !status && n >= MIN_ROWS && n_lines >= height; n--) {
		overview->options.max_rows = n;
		site_table_limit(&overview->sites, n);
		if (document->style != STYLE_TEXT)
			break;
		status = count_lines(overview, *document, &n_lines, err);
	}
	return status;
}

enum pmuinfo_status top_write_events(const struct document *document,
				     const struct profile_view *view, struct event_set *set,
				     const struct report_options *given, struct pmuinfo_error *err)
{
	enum site_kind kind = view->grouping.kind;
	size_t name_width = kind == SITE_LABEL || kind == SITE_LINE ? LABEL_WIDTH : NAME_WIDTH;
	struct overview overview = { view, set, given->top };
	struct event_set fitting = *set;
	size_t spare =
		event_columns_fit(&fitting, document,
				  SHARE_WIDTH + name_width + (set->has_line_use ? USED_WIDTH : 0));
	enum pmuinfo_status status;

	if (!given->selection.events.count)
		set->n_shown = fitting.n_shown;
	overview.has_modules = (kind == SITE_FUNCTION || kind == SITE_LINE) &&
			       (spare >= MODULE_WIDTH || document->style == STYLE_MARKDOWN);
	overview.name_width =
		name_width + sub_saturating(spare, overview.has_modules ? MODULE_WIDTH : 0);
	status = site_table_build(&overview.sites, view, set, &given->top, err);
	if (!status && !given->has_limit && !given->has_percent_limit)
		status = fit_height(&overview, document, err);
	site_table_limit(&overview.sites, overview.options.max_rows);
	if (!status)
		status = put_overview(&overview, document, err);
	site_table_release(&overview.sites);
	return status;
}
