#include "analysis/profile/annotate.h"

#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

#include "base/nearest.h"
#include "base/text.h"
#include "symbol/function_name.h"

#define CONTEXT_LINES 2
#define WHOLE_FUNCTION_GAP_LINES 40
#define MIN_ROW_PERCENT 0.5
#define MIN_TEXTLESS_ROW_PERCENT 5
#define MIN_SHARE_OF_EVENT 0.01

/* As "JS:*find app.js:1:9" is, where the sign tells which of V8's compilers made the code. */
static bool is_javascript_name(const char *full, const char *name)
{
	const char *sign = strchr(full, ':');

	return sign && sign[1] && strchr("~^+*", sign[1]) &&
	       text_after(text_or_empty(text_after(sign + 2, name)), " ");
}

/* The namespaces before the name, if that is how `full` ends; or NULL. */
static const char *scope_before(const char *full, const char *name, struct arena *arena)
{
	size_t length = strlen(full) - strlen(name);

	if (!*name || !text_ends_with(full, name))
		return NULL;
	if (!length || full[length - 1] == ' ') /* a return type */
		return "";
	return strchr(":.", full[length - 1]) ? arena_strndup(arena, full, length) : NULL;
}

/*
 * The namespaces that the name leaves out of the function's; NULL if it is another function.
 * The name is spelled as for --function, or as a table shows it.
 */
static const char *find_scope(struct listing *listing, const struct site *site, const char *name)
{
	const char *rooted = text_after(name, "::"), *scope;
	struct buffer path = { 0 }, brief = { 0 };

	if (is_javascript_name(site->name, name))
		return "";
	function_name_add_path(&path, site->name);
	site_add_brief_name(&brief, site);
	scope = scope_before(buffer_text(&path), rooted ?: name, &listing->arena)
			?: scope_before(buffer_text(&brief), rooted ?: name, &listing->arena);
	listing->arena.failed |= path.failed || brief.failed;
	buffer_free(&path);
	buffer_free(&brief);
	return rooted && !text_is_empty(scope) ? NULL : scope;
}

enum pmuinfo_status listing_choose_named(struct listing *listing, const char *name,
					 struct pmuinfo_error *err)
{
	struct nearest nearest = { .wanted = name };
	const char *first = NULL, *first_scope = NULL;
	bool is_exact = false, is_whole = false;

	array_for_each(function, &listing->functions) {
		const char *scope = find_scope(listing, function->site, name);

		is_exact |= text_equal(function->site->name, name);
		is_whole |= scope && !*scope;
	}
	array_for_each(function, &listing->functions) {
		const char *own = function->site->name;
		const char *scope = is_exact ? "" : find_scope(listing, function->site, name);

		nearest_offer(&nearest, own);
		function->is_chosen =
			is_exact ? text_equal(own, name) : scope && !(is_whole && *scope);
		if (function->is_chosen && !first) {
			first = own;
			first_scope = scope;
		} else if (function->is_chosen && !text_equal(scope, first_scope)) {
			error_fill(err, PMUINFO_ERR_INVALID, 0, "several functions are called '%s'",
				   name);
			error_hint(err, "name one, such as '%s' or '%s'", first, own);
			return PMUINFO_ERR_INVALID;
		}
	}
	if (first)
		return PMUINFO_OK;
	error_fill(err, PMUINFO_ERR_NOT_FOUND, 0, "the profile has no function '%s'", name);
	if (!nearest_hint(&nearest, err))
		error_hint(err, "without --source, report lists its functions");
	return PMUINFO_ERR_NOT_FOUND;
}

size_t listing_choose_heaviest(struct listing *listing, size_t max_count, double min_weight)
{
	size_t n_chosen = 0, n_passed = 0;

	array_for_each(function, &listing->functions) {
		if (function->weight == 0)
			break;
		function->is_chosen = !n_chosen || (fabs(function->weight) >= min_weight &&
						    n_chosen != max_count);
		n_chosen += function->is_chosen;
		n_passed += !function->is_chosen;
	}
	return n_passed;
}

/*
 * A line is measured against the function's own lines, and a call against all its rows. Those sums
 * have a floor in every event but the first, or a function's only miss would be a large value.
 */
static bool drop_small_rows(const struct listing *listing, struct listed_function *function,
			    double min_percent)
{
	size_t n_types = listing->types.count;
	double *own = calloc(2 * n_types, sizeof(*own)), *all;
	size_t n_kept = 0;

	if (!own)
		return false;
	all = own + n_types;
	array_for_each(row, &function->rows) {
		for (size_t i = 0; i < n_types; i++) {
			own[i] += row->callee ? 0 : fabs((double)row->values[i]);
			all[i] += fabs((double)row->values[i]);
		}
	}
	for (size_t i = 1; i < n_types; i++) {
		own[i] = fmax(own[i], MIN_SHARE_OF_EVENT * fabs((double)listing->totals.items[i]));
		all[i] = fmax(all[i], own[i]);
	}
	array_for_each(row, &function->rows) {
		bool is_large = false, has_value = false;

		for (size_t i = 0; i < n_types; i++) {
			has_value |= row->values[i] != 0;
			is_large |= row->values[i] &&
				    100 * fabs((double)row->values[i]) >=
					    min_percent * (row->callee ? all : own)[i];
		}
		if (is_large)
			function->rows.items[n_kept++] = *row;
		function->n_omitted += has_value && !is_large;
	}
	function->rows.count = n_kept;
	free(own);
	return true;
}

static bool is_later(struct timespec a, struct timespec b)
{
	return (COMPARE(a.tv_sec, b.tv_sec) ?: COMPARE(a.tv_nsec, b.tv_nsec)) > 0;
}

/* Why the file may not be the one that was compiled; NULL if nothing says so. */
static const char *find_doubt(struct listing *listing, const struct listed_function *function,
			      const struct source_file *file)
{
	int64_t last = function->rows.items[function->rows.count - 1].line;
	int64_t start_unix_ns = listing->sites.profile->start_unix_ns;
	struct stat binary;

	if ((uint64_t)last > file->line_starts.count)
		return arena_printf(&listing->arena,
				    "ends at line %zu, but the profile has line %" PRId64,
				    file->line_starts.count, last);
	if (!stat(function->binary, &binary) && is_later(file->modified, binary.st_mtim))
		return arena_printf(&listing->arena, "is newer than the binary %s",
				    function->site->module);
	if (start_unix_ns > 0 && is_later(file->modified, timespec_of_ns((uint64_t)start_unix_ns)))
		return "is newer than the profile";
	return NULL;
}

static void add_warning(struct listing *listing, struct listed_function *function,
			const struct source_file *file)
{
	const char *doubt = file->path ? find_doubt(listing, function, file) : NULL;

	function->path = file->path;
	if (!file->path)
		function->warning = arena_printf(&listing->arena, "%s %s", function->file,
						 text_or_empty(file->problem));
	else if (doubt)
		function->warning =
			arena_printf(&listing->arena, "%s %s, so the text may not be what ran",
				     file->path, doubt);
}

struct filler {
	const struct source_file *file;
	struct arena *arena;
	struct listed_function *function;
	int64_t next_line;
};

/* Adds the lines of a range that the file has, and that have not been added yet. */
static void add_context(struct filler *filler, int64_t first, int64_t last)
{
	for (int64_t line = MAX(first, filler->next_line); line <= last; line++) {
		struct listing_row row = { line,
					   source_file_line(filler->file, line, filler->arena) };

		if (row.text)
			filler->arena->failed |= !array_append(&filler->function->rows, row);
		filler->next_line = line + 1;
	}
}

/* Lines without values are filled in where at most `max_gap` of them are in a row. */
static void add_text(struct listed_function *function, const struct source_file *file,
		     int64_t max_gap, struct arena *arena)
{
	struct listed_function bare = *function;
	struct filler filler = { file, arena, function, 1 };
	int64_t last = -1;

	memset(&function->rows, 0, sizeof(function->rows));
	array_for_each(row, &bare.rows) {
		struct listing_row own = { row->line, NULL,
					   .values = row->callee ? NULL : row->values };

		if (last <= 0 && bare.start_line > 0 && bare.start_line <= row->line)
			filler.next_line = bare.start_line;
		if (row->line != last) {
			bool has_start = last > 0 || filler.next_line == bare.start_line;
			bool is_near = has_start && row->line - filler.next_line <= max_gap;

			if (last > 0)
				add_context(&filler, last + 1,
					    MIN(last + CONTEXT_LINES, row->line - 1));
			add_context(&filler, is_near ? 1 : row->line - CONTEXT_LINES,
				    row->line - 1);
			own.text = source_file_line(file, row->line, arena);
			arena->failed |= !array_append(&function->rows, own);
			filler.next_line = row->line + 1;
		}
		if (row->callee)
			arena->failed |= !array_append(&function->rows, *row);
		last = row->line;
	}
	if (last > 0)
		add_context(&filler, last + 1, last + CONTEXT_LINES);
	array_free(&bare.rows);
}

static int compare_files(const void *first, const void *second, void *functions)
{
	const struct listed_function *all = functions;

	return strcmp(all[*(const size_t *)first].file, all[*(const size_t *)second].file);
}

/* Takes the functions in the order of their files, so that each is read once. */
static void add_sources(struct listing *listing, const size_t *order, size_t count,
			const struct source_search *search, bool keeps_all)
{
	int64_t max_gap = keeps_all ? WHOLE_FUNCTION_GAP_LINES : 2 * CONTEXT_LINES + 1;
	struct source_file file = { 0 };
	const char *name = NULL;

	for (size_t i = 0; i < count; i++) {
		struct listed_function *function = &listing->functions.items[order[i]];

		if (!text_equal(name, function->file)) {
			name = function->file;
			source_file_release(&file);
			source_file_read(&file, name, search, &listing->arena);
		}
		add_warning(listing, function, &file);
		if (!file.path && !keeps_all)
			listing->arena.failed |=
				!drop_small_rows(listing, function, MIN_TEXTLESS_ROW_PERCENT);
		add_text(function, &file, max_gap, &listing->arena);
	}
	source_file_release(&file);
}

enum pmuinfo_status listing_annotate(struct listing *listing, const struct source_search *search,
				     bool keeps_all, struct pmuinfo_error *err)
{
	static const struct source_file no_file;
	ARRAY(size_t) order = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < listing->functions.count; i++) {
		struct listed_function *function = &listing->functions.items[i];
		bool has_lines;

		ok = drop_small_rows(listing, function,
				     function->is_chosen && keeps_all ? 0 : MIN_ROW_PERCENT);
		has_lines = *function->file && function->rows.count &&
			    function->rows.items[function->rows.count - 1].line;
		if (ok && function->is_chosen && has_lines) {
			ok = array_append(&order, i);
			continue;
		}
		if (function->is_chosen && function->rows.count)
			function->warning = arena_printf(
				&listing->arena, "%s has no source lines; it needs a build with -g",
				*function->site->module ? function->site->module : "the profile");
		add_text(function, &no_file, 0, &listing->arena);
	}
	if (order.count)
		qsort_r(order.items, order.count, sizeof(*order.items), compare_files,
			listing->functions.items);
	add_sources(listing, order.items, order.count, search, keeps_all);
	array_free(&order);
	return ok && !listing->arena.failed ? PMUINFO_OK : error_no_memory(err);
}
