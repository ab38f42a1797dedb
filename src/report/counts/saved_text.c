#include "analysis/counts/ratio.h"
#include "base/intern.h"
#include "base/text.h"
#include "report/counts/saved_views.h"
#include "report/counts/text.h"

struct counts_text {
	struct record_sink sink;
	const struct terminal *terminal;

	/* Of one result. */
	struct record_sink *view; /* stat's; NULL until a row comes, and for ranks */
	struct counts block;	  /* the rows since the last flush; for ranks, all */
	const char *source;
	const char *target;
	struct strings notices;
	struct intern absent; /* what has been shown as unsupported or denied altogether */
	bool has_ranks;
	bool has_totals;
	struct arena arena;
};

/* stat shows these below its table, unless they were asked for, which a file does not tell. */
static const struct pmu tool_pmu = { .kind = PMU_TOOL };
static const struct event tool_event = { .pmu = &tool_pmu };
static const struct request times[] = {
	{ COUNT_DURATION, &tool_event, 1 },
	{ "user_time", &tool_event, 1 },
	{ "system_time", &tool_event, 1 },
};
static const struct report_options options = { .unasked = times, .n_unasked = ARRAY_SIZE(times) };

static enum pmuinfo_status send_block(struct counts_text *text, struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;

	if (text->has_ranks || !text->block.rows.count)
		return PMUINFO_OK;
	if (!text->view)
		status = text_sink_new(text->terminal, &options, &text->view, err);
	if (!status)
		status = ratios_send_saved(&text->block, text->view, err);
	counts_free(&text->block);
	return status ? status : record_put_flush(text->view, err);
}

static enum pmuinfo_status finish_view(struct counts_text *text, const char *title,
				       struct pmuinfo_error *err)
{
	const struct origin origin = { .target = title };
	enum pmuinfo_status status = record_put_origin(text->view, &origin, err);

	if (!text->has_totals && !array_append(&text->notices, COUNT_NO_TOTALS))
		return error_no_memory(err);
	for (size_t i = 0; !status && i < text->notices.count; i++)
		status = record_put_notice(text->view, text->notices.items[i], err);
	return status ? status : record_sink_finish(text->view, err);
}

static void forget_result(struct counts_text *text)
{
	record_sink_free(text->view);
	counts_free(&text->block);
	array_free(&text->notices);
	intern_free(&text->absent);
	arena_free(&text->arena);
	*text = (struct counts_text){ .sink = text->sink, .terminal = text->terminal };
}

static enum pmuinfo_status end_result(struct record_sink *sink, struct pmuinfo_error *err)
{
	struct counts_text *text = container_of(sink, struct counts_text, sink);
	enum pmuinfo_status status = send_block(text, err);
	const char *title = text->source;

	if (text->target)
		title = arena_printf(&text->arena, "%s (%s)", text->target, text->source);
	if (!status && text->arena.failed)
		status = error_no_memory(err);
	if (!status && text->has_ranks)
		status = ranks_print(text->terminal, title, &text->block, &text->notices, err);
	else if (!status && text->view)
		status = finish_view(text, title, err);
	forget_result(text);
	return status;
}

/* What could not be counted at all is not said again for each interval, CPU or task. */
static bool keep_row(struct counts_text *text, const struct count *row)
{
	const char *event = text_or_empty(row->event);
	bool is_whole = row->scope == SCOPE_TOTAL && !row->cgroup;

	if (row->status < COUNT_UNSUPPORTED || row->region || row->spread)
		return counts_add(&text->block, row);
	if ((row->has_time || !is_whole) &&
	    intern_find(&text->absent, event, strlen(event)) != INTERN_NONE)
		return true;
	if (is_whole && !row->pmu && intern_add_text(&text->absent, event) == INTERN_NONE)
		return false;
	return counts_add(&text->block, row);
}

static enum pmuinfo_status text_put(struct record_sink *sink, const struct record *record,
				    struct pmuinfo_error *err)
{
	struct counts_text *text = container_of(sink, struct counts_text, sink);
	enum pmuinfo_status status = PMUINFO_OK;
	bool ok = true;

	if (record->kind == RECORD_FLUSH) {
		status = send_block(text, err);
	} else if (record->kind == RECORD_SOURCE) {
		status = end_result(sink, err);
		text->source = arena_strdup(&text->arena, record->source);
	} else if (record->kind == RECORD_ORIGIN) {
		text->target = arena_strdup(&text->arena, record->origin->target);
	} else if (record->kind == RECORD_NOTICE) {
		ok = array_append(&text->notices, arena_strdup(&text->arena, record->notice));
	} else if (record->kind == RECORD_COUNT && !count_is_call(record->count)) {
		text->has_ranks |= record->count->spread != NULL;
		text->has_totals |= !record->count->has_time;
		ok = keep_row(text, record->count);
	}
	return ok && !text->arena.failed ? status : error_no_memory(err);
}

static void text_free(struct record_sink *sink)
{
	struct counts_text *text = container_of(sink, struct counts_text, sink);

	forget_result(text);
	free(text);
}

enum pmuinfo_status counts_text_sink_new(const struct terminal *terminal, struct record_sink **out,
					 struct pmuinfo_error *err)
{
	struct counts_text *text = calloc(1, sizeof(*text));

	if (!text)
		return error_no_memory(err);
	text->sink = (struct record_sink){ text_put, end_result, text_free };
	text->terminal = terminal;
	*out = &text->sink;
	return PMUINFO_OK;
}
