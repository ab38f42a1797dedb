/*
 * The table function_weight, which is added up from the samples when it is first read.
 * Recursive SQL would make and sort a row for each frame of each stack.
 */
#include "base/hashmap.h"
#include "base/intern.h"
#include "base/text.h"
#include "sql/database.h"

#define DEFINITION "CREATE TABLE x (event, unit, function, module, self, total, event_total)"

enum {
	EVENT,
	UNIT,
	FUNCTION,
	MODULE,
	SELF,
	TOTAL,
	EVENT_TOTAL
};

struct sum {
	int64_t integer;
	double excess; /* what did not fit there */
};

/* Numbers in `texts`, or NO_ID for NULL: an event and its unit, or a function and its module. */
struct names {
	uint32_t numbers[2];
};

struct callsite {
	uint32_t parent;
	uint32_t function;
};

struct weight {
	uint32_t event;
	uint32_t function;
	size_t namesake;      /* the previous row whose function has that name, or SIZE_MAX */
	uint64_t last_sample; /* so that recursion counts once */
	struct sum self;
	struct sum total;
};

struct sums {
	struct intern texts;
	struct intern events; /* of struct names, as is the next */
	struct intern functions;
	ARRAY(uint32_t) frames; /* their functions */
	ARRAY(struct callsite) callsites;
	ARRAY(struct sum) event_totals;
	struct hashmap places;	    /* in `weights`, by event and function */
	struct hashmap last_places; /* by the function's name */
	ARRAY(struct weight) weights;
	uint64_t n_samples;
	bool is_complete;
};

struct weight_table {
	sqlite3_vtab base;
	sqlite3 *db;
	struct sums sums;
};

/* It goes from the last row to the first. */
struct weight_cursor {
	sqlite3_vtab_cursor base;
	size_t position; /* SIZE_MAX at the end */
	bool is_by_name;
};

static uint32_t name_of(const struct intern_key *key, int index)
{
	struct names names;

	memcpy(&names, key->data, sizeof(names));
	return names.numbers[index];
}

static void sum_add(struct sum *sum, struct sum more)
{
	int64_t integer;

	sum->excess += more.excess;
	if (__builtin_add_overflow(sum->integer, more.integer, &integer))
		sum->excess += (double)more.integer;
	else
		sum->integer = integer;
}

/* The number in `pool` of the row's first two columns. INTERN_NONE if out of memory. */
static uint32_t add_names(struct sums *sums, struct intern *pool, sqlite3_stmt *row)
{
	struct names names = { { NO_ID, NO_ID } };

	for (int i = 0; i < 2; i++) {
		const char *text;

		if (sqlite3_column_type(row, i) == SQLITE_NULL)
			continue;
		text = (const char *)sqlite3_column_text(row, i);
		names.numbers[i] = text ? intern_add_text(&sums->texts, text) : INTERN_NONE;
		if (names.numbers[i] == INTERN_NONE)
			return INTERN_NONE;
	}
	return intern_add(pool, &names, sizeof(names));
}

/* False unless the column is NULL, which gives NO_ID, or names one of the first `count` rows. */
static bool read_id(sqlite3_stmt *row, int column, size_t count, uint32_t *id)
{
	bool is_null = sqlite3_column_type(row, column) == SQLITE_NULL;
	uint64_t value = (uint64_t)sqlite3_column_int64(row, column);

	*id = is_null ? NO_ID : (uint32_t)value;
	return is_null || value < count;
}

static int take_frame(struct sums *sums, sqlite3_stmt *row)
{
	uint32_t function = add_names(sums, &sums->functions, row);

	if ((uint64_t)sqlite3_column_int64(row, 2) != sums->frames.count)
		return SQLITE_CORRUPT;
	return function != INTERN_NONE && array_append(&sums->frames, function) ? SQLITE_OK
										: SQLITE_NOMEM;
}

/* The loader numbers rows from 0, and a caller before what it calls. */
static int take_callsite(struct sums *sums, sqlite3_stmt *row)
{
	uint32_t parent, frame;

	if ((uint64_t)sqlite3_column_int64(row, 0) != sums->callsites.count ||
	    !read_id(row, 1, sums->callsites.count, &parent) ||
	    !read_id(row, 2, sums->frames.count, &frame) || frame == NO_ID)
		return SQLITE_CORRUPT;
	return array_append(&sums->callsites,
			    (struct callsite){ parent, sums->frames.items[frame] })
		       ? SQLITE_OK
		       : SQLITE_NOMEM;
}

static size_t last_place(const struct sums *sums, uint32_t name)
{
	const uint64_t *place = hashmap_find(&sums->last_places, name);

	return place ? (size_t)*place : SIZE_MAX;
}

/* NULL if out of memory. */
static struct weight *find_weight(struct sums *sums, uint32_t event, uint32_t function)
{
	uint64_t key = (uint64_t)event << 32 | function;
	const uint64_t *place = hashmap_find(&sums->places, key);
	size_t count = sums->weights.count;
	uint32_t name;

	if (place)
		return &sums->weights.items[*place];
	name = name_of(&sums->functions.keys.items[function], 0);
	if (!array_append(&sums->weights,
			  (struct weight){ event, function, last_place(sums, name) }) ||
	    !hashmap_put(&sums->places, key, count) ||
	    !hashmap_put(&sums->last_places, name, count))
		return NULL;
	return &sums->weights.items[count];
}

static int take_sample(struct sums *sums, sqlite3_stmt *row)
{
	uint32_t leaf, event = add_names(sums, &sums->events, row);
	struct sum amount = sqlite3_column_type(row, 3) == SQLITE_FLOAT
				    ? (struct sum){ .excess = sqlite3_column_double(row, 3) }
				    : (struct sum){ .integer = sqlite3_column_int64(row, 3) };

	if (!read_id(row, 2, sums->callsites.count, &leaf))
		return SQLITE_CORRUPT;
	if (event == INTERN_NONE ||
	    (event == sums->event_totals.count && !array_push(&sums->event_totals)))
		return SQLITE_NOMEM;
	sum_add(&sums->event_totals.items[event], amount);
	sums->n_samples++;
	for (uint32_t id = leaf; id != NO_ID; id = sums->callsites.items[id].parent) {
		struct weight *weight =
			find_weight(sums, event, sums->callsites.items[id].function);

		if (!weight)
			return SQLITE_NOMEM;
		if (id == leaf)
			sum_add(&weight->self, amount);
		if (weight->last_sample != sums->n_samples)
			sum_add(&weight->total, amount);
		weight->last_sample = sums->n_samples;
	}
	return SQLITE_OK;
}

static const struct source {
	const char *query;
	int (*take)(struct sums *sums, sqlite3_stmt *row);
} sources[] = {
	{ "SELECT coalesce(f.name, iif(m.name <> '' OR NOT ifnull(rel_pc, 0), '[unknown]', "
	  "printf('0x%x', rel_pc))), m.name, f.id FROM main.stack_profile_frame f "
	  "LEFT JOIN main.stack_profile_mapping m ON m.id = f.mapping ORDER BY f.id",
	  take_frame },
	{ "SELECT id, parent_id, frame_id FROM main.stack_profile_callsite ORDER BY id",
	  take_callsite },
	{ "SELECT event, unit, callsite_id, weight FROM main.perf_sample UNION ALL "
	  "SELECT event, unit, callsite_id, weight FROM main.profile_sample",
	  take_sample },
};

static int read_source(struct sums *sums, sqlite3 *db, const struct source *source)
{
	sqlite3_stmt *row = NULL;
	int code = sqlite3_prepare_v2(db, source->query, -1, &row, NULL);

	while (!code && (code = sqlite3_step(row)) == SQLITE_ROW)
		code = source->take(sums, row);
	sqlite3_finalize(row);
	return code == SQLITE_DONE ? SQLITE_OK : code;
}

static void release_sums(struct sums *sums)
{
	intern_free(&sums->texts);
	intern_free(&sums->events);
	intern_free(&sums->functions);
	array_free(&sums->frames);
	array_free(&sums->callsites);
	array_free(&sums->event_totals);
	hashmap_free(&sums->places);
	hashmap_free(&sums->last_places);
	array_free(&sums->weights);
}

static struct weight_table *table_of(sqlite3_vtab *base)
{
	return container_of(base, struct weight_table, base);
}

static struct weight_cursor *cursor_of(sqlite3_vtab_cursor *base)
{
	return container_of(base, struct weight_cursor, base);
}

/* The loaded tables cannot change, so the sums serve all later statements. */
static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
	struct weight_table *table = table_of(base);
	struct weight_cursor *cursor;

	for (size_t i = 0; !table->sums.is_complete && i < ARRAY_SIZE(sources); i++) {
		int code = read_source(&table->sums, table->db, &sources[i]);

		if (code) {
			release_sums(&table->sums);
			return code;
		}
	}
	table->sums.is_complete = true;
	cursor = calloc(1, sizeof(*cursor));
	if (!cursor)
		return SQLITE_NOMEM;
	*out = &cursor->base;
	return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
	free(cursor_of(base));
	return SQLITE_OK;
}

/* SQLite makes no index of its own here, so a join needs one. It checks the rows again. */
static int choose_plan(sqlite3_vtab *base UNUSED, sqlite3_index_info *info)
{
	for (int i = 0; i < info->nConstraint; i++) {
		const struct sqlite3_index_constraint *term = &info->aConstraint[i];

		if (term->usable && term->iColumn == FUNCTION &&
		    term->op == SQLITE_INDEX_CONSTRAINT_EQ &&
		    text_equal_nocase(sqlite3_vtab_collation(info, i), "BINARY")) {
			info->aConstraintUsage[i].argvIndex = 1;
			info->estimatedCost = 1;
			info->estimatedRows = 1;
			return SQLITE_OK;
		}
	}
	info->estimatedCost = 1e5;
	info->estimatedRows = 100000;
	return SQLITE_OK;
}

static int rewind_cursor(sqlite3_vtab_cursor *base, int plan UNUSED, const char *text UNUSED,
			 int n_values, sqlite3_value **values)
{
	const struct sums *sums = &table_of(base->pVtab)->sums;
	struct weight_cursor *cursor = cursor_of(base);
	const char *name = n_values ? (const char *)sqlite3_value_text(values[0]) : NULL;

	if (n_values && !name && sqlite3_value_type(values[0]) != SQLITE_NULL)
		return SQLITE_NOMEM;
	cursor->is_by_name = n_values;
	if (name)
		cursor->position = last_place(sums, intern_find(&sums->texts, name, strlen(name)));
	else
		cursor->position = n_values ? SIZE_MAX : sums->weights.count - 1;
	return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *base)
{
	struct weight_cursor *cursor = cursor_of(base);
	const struct weight *weight = &table_of(base->pVtab)->sums.weights.items[cursor->position];

	cursor->position = cursor->is_by_name ? weight->namesake : cursor->position - 1;
	return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
	return cursor_of(base)->position == SIZE_MAX;
}

static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
	*rowid = (sqlite3_int64)cursor_of(base)->position;
	return SQLITE_OK;
}

static void give_name(sqlite3_context *context, const struct sums *sums,
		      const struct intern_key *key, int index)
{
	uint32_t name = name_of(key, index);

	if (name != NO_ID)
		sqlite3_result_text(context, intern_text(&sums->texts, name), -1, SQLITE_STATIC);
}

static void give_sum(sqlite3_context *context, struct sum sum)
{
	if (sum.excess != 0)
		sqlite3_result_double(context, (double)sum.integer + sum.excess);
	else
		sqlite3_result_int64(context, sum.integer);
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
	const struct sums *sums = &table_of(base->pVtab)->sums;
	const struct weight *weight = &sums->weights.items[cursor_of(base)->position];

	if (column == EVENT || column == UNIT)
		give_name(context, sums, &sums->events.keys.items[weight->event], column - EVENT);
	else if (column == FUNCTION || column == MODULE)
		give_name(context, sums, &sums->functions.keys.items[weight->function],
			  column - FUNCTION);
	else if (column == EVENT_TOTAL)
		give_sum(context, sums->event_totals.items[weight->event]);
	else
		give_sum(context, column == SELF ? weight->self : weight->total);
	return SQLITE_OK;
}

static int connect_table(sqlite3 *db, void *context UNUSED, int n_words UNUSED,
			 const char *const *words UNUSED, sqlite3_vtab **out, char **message UNUSED)
{
	int code = sqlite3_declare_vtab(db, DEFINITION);
	struct weight_table *table = code ? NULL : calloc(1, sizeof(*table));

	if (!table)
		return code ?: SQLITE_NOMEM;
	table->db = db;
	*out = &table->base;
	return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *base)
{
	release_sums(&table_of(base)->sums);
	free(table_of(base));
	return SQLITE_OK;
}

void function_weight_register(struct sql *sql)
{
	/* Without xCreate it is a table of the module's name, and no part of a saved database. */
	static const sqlite3_module module = {
		.xConnect = connect_table,
		.xDisconnect = disconnect_table,
		.xBestIndex = choose_plan,
		.xOpen = open_cursor,
		.xClose = close_cursor,
		.xFilter = rewind_cursor,
		.xNext = advance,
		.xEof = is_at_end,
		.xColumn = give_column,
		.xRowid = give_rowid,
	};

	database_succeeded(sql, sqlite3_create_module(sql->db, "function_weight", &module, NULL));
}
