/* perf's two dialects have the same fields in the same order, with keys or with separators. */
#include <inttypes.h>
#include <math.h>

#include "base/buffer.h"
#include "base/number.h"
#include "base/text.h"
#include "codec/json_write.h"
#include "format/counts/writer.h"

#define TIME_WIDTH 16
#define MODIFIER_LETTERS "pPDeWGHISbrwx"

struct perf_sink {
	struct record_sink sink;
	FILE *stream;
	const char *separator; /* NULL for JSON */
	struct counts block;   /* the rows since the last flush */
	bool had_intervals;
	bool in_line;
	struct buffer scratch;
};

/* The one level of detail that a block is written at. */
struct detail {
	bool parts;
	bool cgroups;
	bool mean;
};

static void begin_field(struct perf_sink *out, const char *key)
{
	if (!out->separator)
		fprintf(out->stream, "%s\"%s\" : ", out->in_line ? ", " : "{", key);
	else if (out->in_line)
		fputs(out->separator, out->stream);
	out->in_line = true;
}

static void put_text(struct perf_sink *out, const char *key, const char *text)
{
	begin_field(out, key);
	if (!out->separator) {
		json_put_text(&(struct json_writer){ .stream = out->stream }, NULL,
			      text_or_empty(text));
		return;
	}
	/* Nothing is quoted in this dialect, but a task's name must not start a line of its own. */
	buffer_set_length(&out->scratch, 0);
	text_add_printable(&out->scratch, text_or_empty(text));
	fputs(buffer_text(&out->scratch), out->stream);
}

/*
 * A name that a program chose, with what would shift the columns or start a spreadsheet's formula
 * spelled out. Events keep their commas, as in perf.
 */
static const char *name_of(struct perf_sink *out, const char *name)
{
	struct buffer *text = &out->scratch;

	if (!out->separator || !name)
		return text_or_empty(name);
	buffer_set_length(text, 0);
	for (const char *at = name; *at; at++) {
		if (*at == '"' || (*out->separator && text_after(at, out->separator)) ||
		    (at == name && strchr("=+-@", *at)))
			buffer_printf(text, TEXT_BYTE_FORMAT, (unsigned char)*at);
		else
			buffer_add_char(text, *at);
	}
	return arena_strdup(&out->block.arena, buffer_text(text)) ?: "?";
}

static void put_bare(struct perf_sink *out, const char *key, const char *text)
{
	begin_field(out, key);
	fputs(text, out->stream);
}

static void put_number(struct perf_sink *out, const char *key, struct number_text number)
{
	put_bare(out, key, number.text);
}

static void put_time(struct perf_sink *out, uint64_t time_ns)
{
	struct number_text seconds = number_fixed((double)time_ns / (double)NS_PER_S, 9);

	begin_field(out, "interval");
	for (size_t width = strlen(seconds.text); out->separator && width < TIME_WIDTH; width++)
		putc(' ', out->stream);
	fputs(seconds.text, out->stream);
}

PRINTF_LIKE(3, 4)
static void put_label(struct perf_sink *out, const char *key, const char *format, ...)
{
	char text[512];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	put_text(out, key, text);
}

static void put_place(struct perf_sink *out, const struct count *row)
{
	const char *id = text_or_empty(row->id);

	if (row->has_time)
		put_time(out, row->time_ns);
	switch (row->scope) {
	case SCOPE_TOTAL:
		return;
	case SCOPE_CPU:
		put_label(out, "cpu", "%s%s", out->separator ? "CPU" : "", id);
		return;
	case SCOPE_THREAD:
	case SCOPE_PROCESS:
		put_label(out, "thread", "%s-%s", name_of(out, row->comm), id);
		return;
	case SCOPE_CORE:
		put_text(out, "core", id);
		if (row->among_cpus)
			return;
		break;
	case SCOPE_SOCKET:
		put_label(out, "socket", "S%s", id);
		break;
	case SCOPE_NODE:
		put_label(out, "node", "N%s", id);
		break;
	}
	put_number(out, "aggregate-number", number_u64(row->n_cpus));
}

/* perf gives its two clock events in milliseconds, and other times in nanoseconds. */
static bool is_clock(const struct count *row)
{
	return text_equal(row->unit, "ns") && !text_ends_with(row->event, "_time");
}

/* As perf marks an event that has lost kernel mode: cycles:u, cycles:pu, cpu/event=0x3c/u */
static const char *mode_suffix(const struct count *row)
{
	const char *last = row->event + strlen(row->event);

	if (row->kind != COUNT_EVENT || !count_is_partial_for(row, CAUSE_NO_KERNEL_MODE))
		return "";
	while (last > row->event && strchr(MODIFIER_LETTERS, last[-1]))
		last--;
	return last > row->event && strchr(":/", last[-1]) ? "u" : ":u";
}

/* perf has no column for a core type or a region: cpu_atom/retiring/, cycles@outer/inner:self */
static const char *label_of(struct perf_sink *out, const struct count *row)
{
	struct arena *arena = &out->block.arena;
	const char *label = row->event;

	if (row->pmu)
		label = arena_printf(arena, "%s/%s/", row->pmu, label);
	else if (*mode_suffix(row))
		label = arena_printf(arena, "%s%s", label, mode_suffix(row));
	if (label && row->region)
		label = arena_printf(arena, "%s@%s%s", label, name_of(out, row->region),
				     row->self ? ":self" : "");
	return label ?: "?";
}

static void put_value(struct perf_sink *out, const struct count *row)
{
	const char *key = "counter-value";
	bool clock = is_clock(row);
	int csv_decimals = row->unit ? 2 : 0;
	double value = count_value(row) / (clock ? (double)NS_PER_MS : 1);

	if (!count_status_has_value(row->status))
		put_text(out, key,
			 row->status >= COUNT_UNSUPPORTED ? "<not supported>" : "<not counted>");
	else if (!clock && !row->is_real && out->separator)
		put_number(out, key, number_u64(row->whole));
	else if (!clock && !row->is_real)
		put_label(out, key, "%" PRIu64 ".000000", row->whole);
	else
		put_text(out, key, number_fixed(value, out->separator ? csv_decimals : 6).text);
	put_text(out, "unit", clock ? "msec" : row->unit);
}

static void put_event(struct perf_sink *out, const struct count *row, struct detail detail)
{
	double mean = count_status_has_value(row->status) ? count_value(row) : 0;
	double share = row->enabled_ns ? (double)row->running_ns / (double)row->enabled_ns : 1;

	put_value(out, row);
	put_text(out, "event", label_of(out, row));
	if (detail.cgroups)
		put_text(out, "cgroup", name_of(out, row->cgroup));
	/* The standard error of the mean, whatever perf calls it. */
	if (row->runs > 1) {
		put_number(
			out, "variance",
			number_fixed(mean > 0 ? 100 * row->stddev / sqrt(row->runs) / mean : 0, 2));
		fputs(out->separator ? "%" : "", out->stream);
	}
	put_number(out, "event-runtime", number_u64(row->running_ns));
	put_number(out, "pcnt-running", number_fixed(100 * share, 2));
}

/* A metric on a line of its own keeps its columns. */
static void put_no_event(struct perf_sink *out, const struct count *row, struct detail detail)
{
	if (detail.cgroups && !out->separator)
		put_text(out, "cgroup", row->cgroup);
	if (!out->separator)
		return;
	for (int i = 0; i < 3; i++)
		put_text(out, NULL, NULL);
	if (detail.cgroups)
		put_text(out, NULL, name_of(out, row->cgroup));
	for (int i = 0; i < 2 + (row->runs > 1); i++)
		put_text(out, NULL, NULL);
}

/* `metric` may be NULL. */
static void put_metric(struct perf_sink *out, const struct count *metric)
{
	bool known = metric && count_status_has_value(metric->status);
	const char *unit = metric ? text_or_empty(metric->caption ?: metric->unit) : "";

	if (known)
		put_number(out, "metric-value",
			   number_fixed(count_short_value(metric, &unit), out->separator ? 3 : 6));
	else
		put_bare(out, "metric-value", out->separator ? "" : "null");

	if (metric && !metric->beside)
		put_label(out, "metric-unit", "%s%s%s", unit, *unit ? "  " : "",
			  label_of(out, metric));
	else if (known && text_after(unit, "% ") && text_ends_with(unit, " loads"))
		/* Scripts look for perf's word, though it too divides by loads alone. */
		put_label(out, "metric-unit", "%.*saccesses",
			  (int)(strlen(unit) - strlen("% loads")), unit + strlen("% "));
	else
		put_text(out, "metric-unit", !known ? NULL : text_after(unit, "% ") ?: unit);
}

/* A script that reads keys is not disturbed by more, but one that counts fields would be. */
static void end_line(struct perf_sink *out, const struct count *row)
{
	if (!out->separator && row->status > COUNT_SCALED) {
		struct arena arena = { 0 };

		put_text(out, "status", count_status_name(row->status));
		put_text(out, "note", causes_note(row->causes, &arena));
		arena_free(&arena);
	}
	fputs(out->separator ? "\n" : "}\n", out->stream);
	out->in_line = false;
}

/* A metric has no total where the core types differ in its formula. */
static bool has_total(const struct counts *block, const struct count *row)
{
	if (row->kind == COUNT_EVENT)
		return true;
	array_for_each(other, &block->rows)
		if (!other->pmu && other->kind == row->kind && text_equal(other->event, row->event))
			return true;
	return false;
}

static bool is_wanted(const struct counts *block, const struct count *row, struct detail detail)
{
	return !row->beside && (row->scope != SCOPE_TOTAL) == detail.parts &&
	       !!row->cgroup == detail.cgroups && (!detail.mean || row->runs) &&
	       (!row->pmu || !has_total(block, row));
}

/* `next` is NULL after the last row. */
static void write_line(struct perf_sink *out, const struct count *row, const struct count *next,
		       struct detail detail)
{
	put_place(out, row);
	if (row->kind == COUNT_METRIC) {
		put_no_event(out, row, detail);
		put_metric(out, row);
	} else {
		put_event(out, row, detail);
		put_metric(out, next && text_equal(next->beside, row->event) ? next : NULL);
	}
	end_line(out, row);
}

/* False if out of memory, which has left a "?" for some label. */
static bool write_block(struct perf_sink *out)
{
	const struct count *rows = out->block.rows.items;
	size_t n_rows = out->block.rows.count;
	struct detail detail = { 0 };
	bool ok;

	for (size_t i = 0; i < n_rows; i++) {
		detail.parts |= rows[i].scope != SCOPE_TOTAL;
		detail.cgroups |= rows[i].cgroup != NULL;
		detail.mean |= rows[i].runs > 0;
	}
	for (size_t i = 0; i < n_rows; i++)
		if (is_wanted(&out->block, &rows[i], detail))
			write_line(out, &rows[i], i + 1 < n_rows ? &rows[i + 1] : NULL, detail);
	ok = !out->block.arena.failed;
	out->block.rows.count = 0;
	arena_free(&out->block.arena);
	return ok;
}

static enum pmuinfo_status perf_put(struct record_sink *sink, const struct record *record,
				    struct pmuinfo_error *err)
{
	struct perf_sink *out = container_of(sink, struct perf_sink, sink);

	if (record->kind == RECORD_FLUSH && !write_block(out))
		return error_no_memory(err);
	if (record->kind == RECORD_COUNT) {
		/* perf gives no totals after intervals. */
		out->had_intervals |= record->count->has_time;
		if (out->had_intervals == record->count->has_time &&
		    !counts_add(&out->block, record->count))
			return error_no_memory(err);
	}
	return out->scratch.failed ? error_no_memory(err) : PMUINFO_OK;
}

static enum pmuinfo_status perf_finish(struct record_sink *sink, struct pmuinfo_error *err)
{
	return perf_put(sink, &(struct record){ .kind = RECORD_FLUSH }, err);
}

static void perf_free(struct record_sink *sink)
{
	struct perf_sink *out = container_of(sink, struct perf_sink, sink);

	counts_free(&out->block);
	buffer_free(&out->scratch);
	free(out);
}

enum pmuinfo_status counts_perf_sink_new(FILE *stream, const char *separator,
					 struct record_sink **out, struct pmuinfo_error *err)
{
	struct perf_sink *perf = calloc(1, sizeof(*perf));

	if (!perf)
		return error_no_memory(err);
	perf->sink =
		(struct record_sink){ .put = perf_put, .finish = perf_finish, .free = perf_free };
	perf->stream = stream;
	perf->separator = separator;
	*out = &perf->sink;
	return PMUINFO_OK;
}
