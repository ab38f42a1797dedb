#include "report/profile/sharing.h"

#include <inttypes.h>

#include "analysis/profile/shared_lines.h"
#include "base/text.h"
#include "model/data.h"
#include "report/profile/phrases.h"
#include "report/profile/remarks.h"
#include "report/profile/rows.h"

#define DEFAULT_LINES 10
#define DEFAULT_USES 8 /* of each */

/* The uses of one cache line. */
struct group {
	const struct shared_use *first;
	const struct shared_use *end;
};

/* Start with all zeros. False after the last. */
static bool next_group(const struct shared_lines *lines, struct group *group)
{
	const struct shared_use *end;

	if (!lines->uses.count)
		return false;
	end = lines->uses.items + lines->uses.count;
	group->first = group->end = group->end ?: lines->uses.items;
	while (group->end < end && group->end->group == group->first->group)
		group->end++;
	return group->first < end;
}

static struct cell cell_id(const char *text)
{
	uint64_t id;

	return number_parse_u64(text, &id) ? cell_uint(id) : cell_empty();
}

static void put_row(struct profile_rows *rows, const struct shared_use *use)
{
	const char *const *labels = use->labels;
	struct cell cells[] = {
		cell_text(labels[SHARED_LINE]),
		cell_text(labels[SHARED_KIND]),
		cell_text(labels[SHARED_DATA]),
		cell_text(labels[SHARED_FIELD]),
		cell_text(labels[SHARED_OFFSETS]),
		cell_text(labels[SHARED_OPERATION]),
		cell_int(use->n_accesses),
		cell_text(labels[SHARED_BOUND]),
		cell_id(labels[SHARED_PID]),
		cell_id(labels[SHARED_TID]),
		cell_text(labels[SHARED_THREAD]),
		cell_text(use->function),
		cell_text(use->file),
		use->line ? cell_int(use->line) : cell_empty(),
		cell_empty(),
	};

	profile_rows_put(rows, cells);
}

static enum pmuinfo_status write_rows(const struct result *result, const struct profile *profile,
				      const struct shared_lines *lines, struct pmuinfo_error *err)
{
	static const struct column columns[] = {
		{ DATA_LINE_LABEL },  { DATA_SHARING_LABEL }, { DATA_NAME_LABEL },
		{ DATA_FIELD_LABEL }, { DATA_OFFSETS_LABEL }, { DATA_OPERATION_LABEL },
		{ "accesses" },	      { DATA_BOUND_LABEL },   { "pid", COLUMN_ID },
		{ "tid", COLUMN_ID }, { "thread" },	      { "function" },
		{ "file" },	      { "line", COLUMN_ID },  { "note" },
	};
	static const struct rows_schema schema = { "pmuinfo-sharing", columns,
						   ARRAY_SIZE(columns) };
	size_t n_left = result->options->top.max_rows ?: SIZE_MAX;
	struct group group = { 0 };
	struct profile_rows rows;
	enum pmuinfo_status status =
		profile_rows_begin(&rows, &schema, &result->document, profile, err);

	while (!status && n_left-- && next_group(lines, &group))
		for (const struct shared_use *use = group.first; use < group.end; use++)
			put_row(&rows, use);
	if (!status)
		status = profile_rows_end(&rows, err);
	profile_rows_release(&rows);
	return status;
}

static bool all_agree(struct group group, enum shared_label label)
{
	for (const struct shared_use *use = group.first; use < group.end; use++)
		if (!text_equal(use->labels[label], group.first->labels[label]))
			return false;
	return true;
}

static void add_use(struct table *table, bool is_of_one_kind, const struct shared_use *use)
{
	const char *const *labels = use->labels;
	const char *data = *labels[SHARED_FIELD] ? labels[SHARED_FIELD] : labels[SHARED_DATA];

	table_add_row(table, (struct cell[]){
				     cell_text(is_of_one_kind ? NULL : labels[SHARED_KIND]),
				     cell_text(*labels[SHARED_BOUND] ? labels[SHARED_BOUND] : NULL),
				     cell_int(use->n_accesses),
				     cell_text(labels[SHARED_OPERATION]),
				     cell_text(labels[SHARED_OFFSETS]),
				     cell_id(labels[SHARED_TID]),
				     cell_text(data),
				     use->line ? cell_printf(table, "%s:%" PRId64 " %s",
							     text_file_name(use->file), use->line,
							     use->function)
					       : cell_text(use->function),
			     });
}

static enum pmuinfo_status put_group(const struct document *document, struct group group,
				     size_t max_uses, struct pmuinfo_error *err)
{
	static const struct column columns[] = {
		{ "sharing", COLUMN_OPTIONAL },
		{ DATA_BOUND_LABEL, COLUMN_OPTIONAL },
		{ "count" },
		{ "access" },
		{ "offsets", COLUMN_WRAP },
		{ "tid", COLUMN_ID },
		{ "data", COLUMN_WRAP },
		{ "source", COLUMN_CUT },
	};
	const char *const *labels = group.first->labels;
	size_t n_uses = (size_t)(group.end - group.first);
	bool is_of_one_kind = all_agree(group, SHARED_KIND);
	struct table table = TABLE_OF(columns);
	enum pmuinfo_status status;

	report_put_line(
		document, TONE_STRONG,
		text_or_empty(arena_printf(&table.arena, "%s%s: %s sharing of the line at %s",
					   labels[SHARED_DATA],
					   all_agree(group, SHARED_DATA) ? "" : " and more",
					   is_of_one_kind ? labels[SHARED_KIND] : "true and false",
					   labels[SHARED_LINE])));
	for (size_t i = 0; i < MIN(n_uses, max_uses); i++)
		add_use(&table, is_of_one_kind, &group.first[i]);
	status = document_table(document, &table, err);
	if (document->style == STYLE_MARKDOWN)
		fputc('\n', document->terminal.stream);
	report_put_omitted(document, sub_saturating(n_uses, max_uses), "Smaller rows",
			   &(struct top_options){ .max_rows = max_uses });
	if (document->style == STYLE_TEXT)
		fputc('\n', document->terminal.stream);
	table_free(&table);
	return status;
}

static enum pmuinfo_status put_remarks(const struct document *document,
				       const struct profile_view *view,
				       const struct shared_lines *lines, struct pmuinfo_error *err)
{
	char text[160];

	if (!lines->n_lines)
		report_put_line(document, TONE_PLAIN,
				"No thread was seen to write a cache line while another used it.");
	snprintf(text, sizeof(text),
		 "The counts are of accesses, by threads that read or write a line at least %d "
		 "times. How often it moves between cores depends on timing.",
		 DATA_SHARING_MIN_ACCESSES);
	report_put_line(
		document, TONE_DIM,
		view->is_simulated
			? text
			: "The counts are of samples, which may miss some sharing. Their sizes are "
			  "not known, so it is called true only where the address is the same.");
	return remarks_write(document, &(struct event_set){ view->profile }, true, NULL, err);
}

static enum pmuinfo_status write_text(const struct result *result, const struct profile_view *view,
				      const struct shared_lines *lines, struct pmuinfo_error *err)
{
	const struct report_options *given = result->options;
	size_t max_lines = given->has_limit ? given->top.max_rows ?: SIZE_MAX : DEFAULT_LINES;
	enum pmuinfo_status status = remarks_write_before(
		&result->document, &(struct event_set){ view->profile }, true, NULL, err);
	struct group group = { 0 };

	for (size_t i = 0; !status && i < max_lines && next_group(lines, &group); i++)
		status = put_group(&result->document, group,
				   max_lines == SIZE_MAX ? SIZE_MAX : DEFAULT_USES, err);
	if (status)
		return status;
	report_put_omitted(&result->document, sub_saturating(lines->n_lines, max_lines),
			   "Lines with fewer writes",
			   &(struct top_options){ .max_rows = max_lines });
	return put_remarks(&result->document, view, lines, err);
}

enum pmuinfo_status sharing_write(const struct result *result, const struct profile_view *view,
				  struct pmuinfo_error *err)
{
	struct shared_lines lines = { 0 };
	enum pmuinfo_status status = shared_lines_find(&lines, view->profile, err);

	if (status)
		error_prefix(err, "%s", view->title);
	else if (profile_rows_are_wanted(&result->document))
		status = write_rows(result, view->profile, &lines, err);
	else
		status = write_text(result, view, &lines, err);
	shared_lines_release(&lines);
	return status;
}
