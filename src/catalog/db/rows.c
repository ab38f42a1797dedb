#include "catalog/db/rows.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#include "base/nearest.h"
#include "base/number.h"
#include "base/text.h"
#include "codec/csv_write.h"
#include "codec/spelling.h"

enum event_column {
	EVENT_NAME,
	EVENT_PMU,
	EVENT_TERMS,
	EVENT_COUNTERS,
	EVENT_FLAGS,
	EVENT_PERIOD,
	EVENT_SCALE,
	EVENT_UNIT,
	EVENT_COMPAT,
	EVENT_TOPIC,
	EVENT_DESCRIPTION,
	EVENT_DETAILS,
	EVENT_NOTE,
	EVENT_SOURCE,
	EVENT_VERSION,
	EVENT_ORIGIN,
	N_WRITTEN_EVENT_COLUMNS,
	EVENT_MODELS = N_WRITTEN_EVENT_COLUMNS,
	EVENT_MODEL,
	EVENT_NATIVE,
};

static const struct csv_column event_columns[] = {
	[EVENT_NAME] = { "name", true },
	[EVENT_PMU] = { "pmu" },
	[EVENT_TERMS] = { "terms" },
	[EVENT_COUNTERS] = { "counters" },
	[EVENT_FLAGS] = { "flags" },
	[EVENT_PERIOD] = { "period" },
	[EVENT_SCALE] = { "scale" },
	[EVENT_UNIT] = { "unit" },
	[EVENT_COMPAT] = { "compat" },
	[EVENT_TOPIC] = { "topic" },
	[EVENT_DESCRIPTION] = { "description" },
	[EVENT_DETAILS] = { "details" },
	[EVENT_NOTE] = { "note" },
	[EVENT_SOURCE] = { "source" },
	[EVENT_VERSION] = { "version" },
	[EVENT_ORIGIN] = { "origin" },
	[EVENT_MODELS] = { "models" },
	[EVENT_MODEL] = { "model" },
	[EVENT_NATIVE] = { "native" },
};

enum metric_column {
	METRIC_NAME,
	METRIC_PMU,
	METRIC_FORMULA,
	METRIC_SCALE,
	METRIC_UNIT,
	METRIC_GROUPS,
	METRIC_THRESHOLD,
	METRIC_GROUPING,
	METRIC_COMPAT,
	METRIC_DESCRIPTION,
	METRIC_DETAILS,
	METRIC_NOTE,
	METRIC_SOURCE,
	METRIC_VERSION,
	METRIC_ORIGIN,
	N_WRITTEN_METRIC_COLUMNS,
	METRIC_MODELS = N_WRITTEN_METRIC_COLUMNS,
	METRIC_MODEL,
};

static const struct csv_column metric_columns[] = {
	[METRIC_NAME] = { "name", true },
	[METRIC_PMU] = { "pmu" },
	[METRIC_FORMULA] = { "formula", true },
	[METRIC_SCALE] = { "scale" },
	[METRIC_UNIT] = { "unit" },
	[METRIC_GROUPS] = { "groups" },
	[METRIC_THRESHOLD] = { "threshold" },
	[METRIC_GROUPING] = { "grouping" },
	[METRIC_COMPAT] = { "compat" },
	[METRIC_DESCRIPTION] = { "description" },
	[METRIC_DETAILS] = { "details" },
	[METRIC_NOTE] = { "note" },
	[METRIC_SOURCE] = { "source" },
	[METRIC_VERSION] = { "version" },
	[METRIC_ORIGIN] = { "origin" },
	[METRIC_MODELS] = { "models" },
	[METRIC_MODEL] = { "model" },
};

/* By the number of the flag's bit. */
static const char *const flag_names[] = {
	"alone",      "precise",      "precise-only", "data-address",
	"deprecated", "experimental", "per-package",  "unusable",
};

static const char *const grouping_names[] = {
	[METRIC_GROUP_ALWAYS] = "always",
	[METRIC_GROUP_NEVER] = "never",
	[METRIC_GROUP_UNLESS_WATCHDOG] = "unless-watchdog",
	[METRIC_GROUP_UNLESS_SMT] = "unless-smt",
};

struct row_reader {
	struct db_file file;
	struct arena *arena;
	struct db_rows *rows;
};

const char *db_table_name(enum db_table table)
{
	static const char *const names[DB_N_TABLES] = {
		[DB_TABLE_PORTABLE] = "portable",
		[DB_TABLE_GENERIC] = "generic",
		[DB_TABLE_EVENTS] = "events",
		[DB_TABLE_METRICS] = "metrics",
	};

	return names[table];
}

const char *db_keep(struct arena *arena, const char *cell)
{
	return text_is_empty(cell) ? "" : text_or_empty(arena_strdup(arena, cell));
}

const char *db_keep_lower(struct arena *arena, const char *cell)
{
	char *copy = text_is_empty(cell) ? NULL : arena_strdup(arena, cell);

	for (char *c = copy; c && *c; c++)
		*c = text_lower(*c);
	return text_or_empty(copy);
}

/* Copies the next word of a list, cut to fit, and steps past it. False at the end. */
static bool next_word(const char **list, char *word, size_t size)
{
	static const char separators[] = " \t\r\n,;";
	const char *start = *list + strspn(*list, separators);
	size_t length = strcspn(start, separators);

	*list = start + length;
	length = MIN(length, size - 1);
	memcpy(word, start, length);
	word[length] = '\0';
	return length > 0;
}

static bool answers_to(const struct cpu_model *model, const char *word)
{
	for (const char *const *family = model->families; *family; family++)
		if (text_equal_nocase(*family, word))
			return true;
	return cpu_model_has_name(model, word);
}

/* `cells` are those of the columns `models` and `model`, which is how our own output spells it. */
static const char *models_cell(const char *const *cells)
{
	return text_is_empty(cells[0]) ? cells[1] : cells[0];
}

bool db_row_is_for(const char *models, const struct cpu_model *model)
{
	char word[CPU_MODEL_MAX_NAME_BYTES + 2];

	if (text_is_empty(models))
		return true;
	while (next_word(&models, word, sizeof(word)))
		if (text_equal(word, "*") || (model && answers_to(model, word)))
			return true;
	return false;
}

static int find_word(const char *word, const char *const *words, size_t n_words)
{
	for (size_t i = 0; i < n_words; i++)
		if (text_equal_nocase(word, words[i]))
			return (int)i;
	return -1;
}

static enum pmuinfo_status bad_cell(const char *cell, const char *wanted, struct pmuinfo_error *err)
{
	return error_set(err, PMUINFO_ERR_FORMAT, 0, "'%.80s' is not %s", cell, wanted);
}

static enum pmuinfo_status parse_flags(const char *cell, unsigned int *flags,
				       struct pmuinfo_error *err)
{
	char word[32];

	while (cell && next_word(&cell, word, sizeof(word))) {
		int bit = find_word(word, flag_names, ARRAY_SIZE(flag_names));

		if (bit < 0)
			return bad_cell(word, "a flag of an event", err);
		*flags |= 1U << bit;
	}
	return PMUINFO_OK;
}

/* A counter, a range of them, or "fixed" and a number. */
static bool parse_counter(char *word, struct event_def *event)
{
	char *dash = strchr(word, '-');
	uint64_t first, last;

	if (text_find_nocase(word, "fixed") == word) {
		if (!number_parse_u64(word + strlen("fixed"), &first) || first >= 64)
			return false;
		event->fixed_counter = (int)first;
		return true;
	}
	if (dash)
		*dash = '\0';
	if (!spelling_parse_whole(word, &first) ||
	    !spelling_parse_whole(dash ? dash + 1 : word, &last) || first > last || last >= 64)
		return false;
	while (first <= last)
		event->counters |= BIT(first++);
	return true;
}

static enum pmuinfo_status parse_counters(const char *cell, struct event_def *event,
					  struct pmuinfo_error *err)
{
	char word[32];

	for (const char *rest = cell; rest && next_word(&rest, word, sizeof(word));)
		if (!parse_counter(word, event))
			return bad_cell(cell, "a list of counters, like 0-3 or fixed1", err);
	return PMUINFO_OK;
}

static enum pmuinfo_status parse_scale(const struct csv_row *row, size_t column, double *scale,
				       struct pmuinfo_error *err)
{
	struct spelling spelling = { .rewritten = row->separator != ',' };
	const char *cell = row->cells[column];
	struct spelled spelled;

	if (text_is_empty(cell))
		return PMUINFO_OK;
	if (spelling_parse(&spelling, cell, false, &spelled, err)) {
		error_prefix(err, "the scale");
		return PMUINFO_ERR_FORMAT;
	}
	*scale = spelled.real;
	/* A scale of 0 would turn every count into a 0 that looks measured. */
	return *scale == 0 ? bad_cell(cell, "a scale", err) : PMUINFO_OK;
}

static bool is_term(const char *text)
{
	size_t length = strspn(text, TEXT_LETTERS TEXT_DIGITS "_");
	uint64_t value;

	return length && text[length] == '=' && number_parse_u64(text + length + 1, &value);
}

/* Without its quotes, event=0x24,umask=0x22 ends in the next column and counts something else. */
static enum pmuinfo_status check_stray_terms(const struct csv_row *row, struct pmuinfo_error *err)
{
	const char *cell = row->all_cells;

	for (size_t i = 0; i < row->n_all_cells; i++, cell += strlen(cell) + 1) {
		if (cell == row->cells[EVENT_TERMS] || !is_term(cell))
			continue;
		error_fill(err, PMUINFO_ERR_FORMAT, 0,
			   "the term '%.80s' is outside the column 'terms'", cell);
		error_hint(err, "put all of an event's terms in one pair of double quotes");
		return PMUINFO_ERR_FORMAT;
	}
	return PMUINFO_OK;
}

/* `cells` are the source, the version and the origin. */
static struct def_origin keep_origin(const struct row_reader *reader, const char *const *cells)
{
	return (struct def_origin){
		.source = reader->file.source ?: db_keep(reader->arena, cells[0]),
		.version = db_keep(reader->arena, cells[1]),
		.file = text_is_empty(cells[2]) ? reader->file.path
						: db_keep(reader->arena, cells[2]),
	};
}

static enum pmuinfo_status parse_event(const struct row_reader *reader, const struct csv_row *row,
				       struct event_def *event, struct pmuinfo_error *err)
{
	const char *const *cells = row->cells;
	struct arena *arena = reader->arena;
	enum pmuinfo_status status = text_equal(reader->file.source, DB_SOURCE_USER)
					     ? check_stray_terms(row, err)
					     : PMUINFO_OK;

	if (status)
		return status;
	*event = event_def_blank;
	event->name = db_keep(arena, cells[EVENT_NAME]);
	if (!text_is_empty(cells[EVENT_PMU]))
		event->pmu = db_keep_lower(arena, cells[EVENT_PMU]);
	event->terms = db_keep(arena, cells[EVENT_TERMS]);
	event->unit = db_keep(arena, cells[EVENT_UNIT]);
	event->compat = db_keep(arena, cells[EVENT_COMPAT]);
	event->topic = db_keep(arena, cells[EVENT_TOPIC]);
	event->description = db_keep(arena, cells[EVENT_DESCRIPTION]);
	event->details = db_keep(arena, cells[EVENT_DETAILS]);
	event->note = db_keep(arena, cells[EVENT_NOTE]);
	event->origin = keep_origin(reader, &cells[EVENT_SOURCE]);
	if (reader->file.table != DB_TABLE_EVENTS)
		event->native = db_keep(arena, cells[EVENT_NATIVE]);

	status = parse_flags(cells[EVENT_FLAGS], &event->flags, err);
	if (!status)
		status = parse_counters(cells[EVENT_COUNTERS], event, err);
	if (!status)
		status = parse_scale(row, EVENT_SCALE, &event->scale, err);
	if (status || arena->failed)
		return status;
	if (!text_is_empty(cells[EVENT_PERIOD]) &&
	    !spelling_parse_whole(cells[EVENT_PERIOD], &event->period))
		return bad_cell(cells[EVENT_PERIOD], "a period", err);
	if (!*event->terms && !*event->native && !(event->flags & EVENT_DEF_UNUSABLE))
		return error_set(err, PMUINFO_ERR_FORMAT, 0, "event '%.80s' has no terms",
				 event->name);
	return PMUINFO_OK;
}

static enum pmuinfo_status parse_metric(const struct row_reader *reader, const struct csv_row *row,
					struct metric_def *metric, struct pmuinfo_error *err)
{
	const char *const *cells = row->cells;
	struct arena *arena = reader->arena;

	if (text_is_empty(cells[METRIC_FORMULA]))
		return error_set(err, PMUINFO_ERR_FORMAT, 0, "metric '%.80s' has no formula",
				 cells[METRIC_NAME]);
	*metric = metric_def_blank;
	metric->name = db_keep(arena, cells[METRIC_NAME]);
	metric->pmu = db_keep_lower(arena, cells[METRIC_PMU]);
	metric->formula = db_keep(arena, cells[METRIC_FORMULA]);
	metric->unit = db_keep(arena, cells[METRIC_UNIT]);
	metric->groups = db_keep(arena, cells[METRIC_GROUPS]);
	metric->threshold = db_keep(arena, cells[METRIC_THRESHOLD]);
	metric->compat = db_keep(arena, cells[METRIC_COMPAT]);
	metric->description = db_keep(arena, cells[METRIC_DESCRIPTION]);
	metric->details = db_keep(arena, cells[METRIC_DETAILS]);
	metric->note = db_keep(arena, cells[METRIC_NOTE]);
	metric->origin = keep_origin(reader, &cells[METRIC_SOURCE]);
	if (!text_is_empty(cells[METRIC_GROUPING])) {
		int grouping = find_word(cells[METRIC_GROUPING], grouping_names,
					 ARRAY_SIZE(grouping_names));

		if (grouping < 0)
			return bad_cell(cells[METRIC_GROUPING],
					"always, never, unless-watchdog or unless-smt", err);
		metric->grouping = (enum metric_grouping)grouping;
	}
	return parse_scale(row, METRIC_SCALE, &metric->scale, err);
}

static enum pmuinfo_status check_model(const char *word, const struct db_models *known,
				       struct pmuinfo_error *err)
{
	struct nearest nearest = { .wanted = word };

	array_for_each(model, known)
		if (db_row_is_for(word, model))
			return PMUINFO_OK;
	array_for_each(model, known)
		nearest_offer(&nearest, model->name);
	error_fill(err, PMUINFO_ERR_FORMAT, 0, "'%s' is no CPU model or family", word);
	if (!nearest_hint(&nearest, err))
		error_hint(err, "see 'pmuinfo list --models', or add it to models.csv");
	return PMUINFO_ERR_FORMAT;
}

/* A mistyped name would drop the row, and another event of the same name might be counted. */
static enum pmuinfo_status check_models(const char *cell, const struct db_models *known,
					struct pmuinfo_error *err)
{
	enum pmuinfo_status status = PMUINFO_OK;
	char word[CPU_MODEL_MAX_NAME_BYTES + 2];

	while (!status && known && next_word(&cell, word, sizeof(word)))
		status = check_model(word, known, err);
	return status;
}

static enum pmuinfo_status add_row(void *context, const struct csv_row *row,
				   struct pmuinfo_error *err)
{
	const struct row_reader *reader = context;
	bool metrics = reader->file.table == DB_TABLE_METRICS;
	struct db_row *out = array_push(reader->rows);
	enum pmuinfo_status status;

	if (!out)
		return error_no_memory(err);
	if (text_is_empty(row->cells[0]))
		return error_set(err, PMUINFO_ERR_FORMAT, 0, "the row has no name");
	out->models = db_keep(reader->arena,
			      models_cell(&row->cells[metrics ? METRIC_MODELS : EVENT_MODELS]));
	status = check_models(out->models, reader->file.known, err);
	if (!status)
		status = metrics ? parse_metric(reader, row, &out->metric, err)
				 : parse_event(reader, row, &out->event, err);
	return reader->arena->failed ? error_no_memory(err) : status;
}

bool db_is_missing(const char *path)
{
	return access(path, F_OK) && (errno == ENOENT || errno == ENOTDIR);
}

bool db_is_absent(const char *path)
{
	/* EACCES: a home folder that is another user's, as after setpriv or su without a login. */
	return access(path, F_OK) && (errno == ENOENT || errno == ENOTDIR || errno == EACCES);
}

bool db_is_damage(enum pmuinfo_status status)
{
	return status == PMUINFO_ERR_FORMAT || status == PMUINFO_ERR_NOT_FOUND ||
	       status == PMUINFO_ERR_LIMIT;
}

enum pmuinfo_status db_list_folder(const char *parent, const char *folder, struct arena *arena,
				   struct strings *names, struct pmuinfo_error *err)
{
	const char *path = arena_printf(arena, "%s/%s", parent, folder);
	struct dirent **entries = NULL;
	bool kept = path;
	int count;

	if (path && db_is_absent(path))
		return PMUINFO_OK;
	count = path ? scandir(path, &entries, NULL, NULL) : 0;
	if (count < 0)
		return error_system(err, errno, "cannot read '%s'", path);
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (kept && name[0] != '.')
			kept = (name = arena_strdup(arena, name)) && array_append(names, name);
		free(entries[i]);
	}
	free(entries);
	return kept ? PMUINFO_OK : error_no_memory(err);
}

enum pmuinfo_status db_read_optional(const char *path, const struct csv_column *columns,
				     size_t n_columns, csv_row_fn *on_row, void *context,
				     struct pmuinfo_error *err)
{
	if (db_is_absent(path))
		return PMUINFO_OK;
	return csv_read_file(path, columns, n_columns, on_row, context, err);
}

enum pmuinfo_status db_rows_read(struct db_file file, struct arena *arena, struct db_rows *rows,
				 struct pmuinfo_error *err)
{
	struct row_reader reader = { file, arena, rows };

	reader.file.path = db_keep(arena, file.path);
	if (file.table == DB_TABLE_METRICS)
		return db_read_optional(file.path, metric_columns, ARRAY_SIZE(metric_columns),
					add_row, &reader, err);
	return db_read_optional(file.path, event_columns, ARRAY_SIZE(event_columns), add_row,
				&reader, err);
}

void db_write_header(FILE *stream, const struct csv_column *columns, size_t n_columns)
{
	struct csv_writer writer = { .stream = stream };

	for (size_t i = 0; i < n_columns; i++)
		csv_put_text(&writer, columns[i].name);
	csv_end_row(&writer);
}

void db_write_row(FILE *stream, const char *const *cells, size_t n_cells)
{
	struct csv_writer writer = { .stream = stream };

	for (size_t i = 0; i < n_cells; i++)
		csv_put_text(&writer, cells[i]);
	csv_end_row(&writer);
}

/* With blanks: a spreadsheet takes 0-3 for a date, and 0,1 for a fraction. */
static void format_counters(const struct event_def *event, struct buffer *out)
{
	buffer_set_length(out, 0);
	if (event->fixed_counter >= 0) {
		buffer_printf(out, "fixed%d", event->fixed_counter);
		return;
	}
	for (unsigned int i = 0; i < 64; i++) {
		if (event->counters & BIT(i)) {
			buffer_separate(out, " ");
			buffer_add_text(out, number_u64(i).text);
		}
	}
}

static void format_flags(unsigned int flags, struct buffer *out)
{
	buffer_set_length(out, 0);
	for (size_t i = 0; i < ARRAY_SIZE(flag_names); i++) {
		if (flags & BIT(i)) {
			buffer_separate(out, " ");
			buffer_add_text(out, flag_names[i]);
		}
	}
}

static void write_event(FILE *stream, const struct event_def *event, const char *counters,
			const char *flags)
{
	struct number_text period = number_u64(event->period), scale = number_real(event->scale);
	const char *cells[N_WRITTEN_EVENT_COLUMNS] = {
		[EVENT_NAME] = event->name,
		[EVENT_PMU] = event->pmu,
		[EVENT_TERMS] = event->terms,
		[EVENT_COUNTERS] = counters,
		[EVENT_FLAGS] = flags,
		[EVENT_PERIOD] = event->period ? period.text : NULL,
		[EVENT_SCALE] = event->scale != 1 ? scale.text : NULL,
		[EVENT_UNIT] = event->unit,
		[EVENT_COMPAT] = event->compat,
		[EVENT_TOPIC] = event->topic,
		[EVENT_DESCRIPTION] = event->description,
		[EVENT_DETAILS] = event->details,
		[EVENT_NOTE] = event->note,
		[EVENT_SOURCE] = event->origin.source,
		[EVENT_VERSION] = event->origin.version,
		[EVENT_ORIGIN] = event->origin.file,
	};

	db_write_row(stream, cells, ARRAY_SIZE(cells));
}

bool db_rows_write_events(FILE *stream, const struct def_list *defs)
{
	struct buffer counters = { 0 }, flags = { 0 };
	bool failed;

	db_write_header(stream, event_columns, N_WRITTEN_EVENT_COLUMNS);
	array_for_each(event, &defs->events) {
		format_counters(event, &counters);
		format_flags(event->flags, &flags);
		write_event(stream, event, buffer_text(&counters), buffer_text(&flags));
	}
	failed = counters.failed || flags.failed;
	buffer_free(&counters);
	buffer_free(&flags);
	return !failed;
}

bool db_rows_write_metrics(FILE *stream, const struct def_list *defs)
{
	db_write_header(stream, metric_columns, N_WRITTEN_METRIC_COLUMNS);
	array_for_each(metric, &defs->metrics) {
		struct number_text scale = number_real(metric->scale);
		const char *cells[N_WRITTEN_METRIC_COLUMNS] = {
			[METRIC_NAME] = metric->name,
			[METRIC_PMU] = metric->pmu,
			[METRIC_FORMULA] = metric->formula,
			[METRIC_SCALE] = metric->scale != 1 ? scale.text : NULL,
			[METRIC_UNIT] = metric->unit,
			[METRIC_GROUPS] = metric->groups,
			[METRIC_THRESHOLD] = metric->threshold,
			[METRIC_GROUPING] = grouping_names[metric->grouping],
			[METRIC_COMPAT] = metric->compat,
			[METRIC_DESCRIPTION] = metric->description,
			[METRIC_DETAILS] = metric->details,
			[METRIC_NOTE] = metric->note,
			[METRIC_SOURCE] = metric->origin.source,
			[METRIC_VERSION] = metric->origin.version,
			[METRIC_ORIGIN] = metric->origin.file,
		};

		db_write_row(stream, cells, ARRAY_SIZE(cells));
	}
	return true;
}
