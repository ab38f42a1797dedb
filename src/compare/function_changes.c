#include "compare/function_changes.h"

#include <math.h>

#include "base/text.h"
#include "model/call_tree.h"
#include "model/library_code.h"

#define MAX_GROWN 10
#define MAX_OPPOSED 3  /* these show code that was only moved or renamed */
#define MIN_SHARE 0.01 /* of the whole change */
#define MAX_CALLERS 3
#define NO_SYMBOLS "[code without symbols]"

enum {
	BEFORE,
	AFTER
};

struct changed {
	struct function_change row;
	uint32_t node; /* 0 for NO_SYMBOLS */
};

struct finder {
	struct call_tree
		tree; /* inverted, so the root's children have each function's own counts */
	ARRAY(struct changed) changed;
	int direction;
	struct arena *arena;
};

static struct function_change row_of(const struct call_tree *tree, uint32_t node)
{
	const struct share *shares = call_tree_shares(tree, node);

	return (struct function_change){ .before = (double)shares[BEFORE].total,
					 .after = (double)shares[AFTER].total };
}

static double change_of(struct function_change row)
{
	return row.after - row.before;
}

static void add_to(struct function_change *sum, struct function_change row)
{
	sum->before += row.before;
	sum->after += row.after;
}

/* Such code is named after its file, so it has no pair if the two programs' names differ. */
static bool is_unpaired_module(const struct site *site, struct function_change row)
{
	return *site->name == '[' && *site->module && text_after(site->name + 1, site->module) &&
	       (row.before == 0 || row.after == 0);
}

static int compare_changed(const void *first, const void *second, void *direction)
{
	const struct changed *a = first, *b = second;

	return *(const int *)direction * COMPARE(change_of(b->row), change_of(a->row))
		       ?: COMPARE(a->node, b->node);
}

/* In the gate's direction, the greatest change first. */
static bool list_functions(struct finder *finder)
{
	const struct call_tree *tree = &finder->tree;
	struct changed unnamed = { 0 };

	for (uint32_t node = tree->nodes.items[CALL_TREE_ROOT].first_child; node;
	     node = tree->nodes.items[node].next_sibling) {
		struct changed each = { row_of(tree, node), node };

		if (is_unpaired_module(call_tree_site(tree, node), each.row))
			add_to(&unnamed.row, each.row);
		else if (!array_append(&finder->changed, each))
			return false;
	}
	if (!array_append(&finder->changed, unnamed))
		return false;
	qsort_r(finder->changed.items, finder->changed.count, sizeof(unnamed), compare_changed,
		&finder->direction);
	return true;
}

/* The caller through which the greatest part of the change came, if that is over half; or 0. */
static uint32_t find_caller(const struct call_tree *tree, uint32_t node, double change)
{
	uint32_t found = 0;
	double most = 0.5;

	for (uint32_t caller = tree->nodes.items[node].first_child; caller;
	     caller = tree->nodes.items[caller].next_sibling) {
		double share = change_of(row_of(tree, caller)) / change;

		if (share > most) {
			found = caller;
			most = share;
		}
	}
	return found;
}

static const char *keep_text(struct buffer *text, struct arena *arena)
{
	const char *kept = arena_strdup(arena, buffer_text(text));

	arena->failed |= text->failed;
	buffer_free(text);
	return kept;
}

/* Without the layers of a standard library, which would leave no room for the user's own. */
static const char *name_callers(const struct finder *finder, const struct changed *function)
{
	const struct call_tree *tree = &finder->tree;
	struct buffer names = { 0 };
	uint32_t node = function->node, last = tree->nodes.items[node].site;

	for (size_t n_named = 0;
	     n_named < MAX_CALLERS && !text_equal(call_tree_site(tree, node)->name, "main");) {
		const struct site *site;

		node = find_caller(tree, node, change_of(function->row));
		if (!node)
			break;
		site = call_tree_site(tree, node);
		if (tree->nodes.items[node].site == last ||
		    library_code_has(site->module, site->name, site->file))
			continue;
		last = tree->nodes.items[node].site;
		buffer_separate(&names, " < ");
		site_add_brief_name(&names, site);
		n_named++;
	}
	return keep_text(&names, finder->arena);
}

static struct function_change name_row(const struct finder *finder, const struct changed *function)
{
	struct function_change row = function->row;
	struct buffer name = { 0 };

	row.name = NO_SYMBOLS;
	if (function->node) {
		site_add_brief_name(&name, call_tree_site(&finder->tree, function->node));
		row.name = keep_text(&name, finder->arena);
		row.callers = name_callers(finder, function);
	}
	return row;
}

static bool is_listed(const struct finder *finder, size_t index, double whole_change)
{
	double change = finder->direction * change_of(finder->changed.items[index].row);

	if (change == 0 || fabs(change) < MIN_SHARE * fabs(whole_change))
		return false;
	return change > 0 ? index < MAX_GROWN : index + MAX_OPPOSED >= finder->changed.count;
}

/* `gated` has the values that the gate compared, which the rows add up to. */
static void fill_rows(const struct finder *finder, struct function_change gated, struct gate *gate)
{
	struct function_change others = { "[other functions]" }, profiled = { 0 };
	struct function_change *rows =
		arena_alloc(finder->arena, MAX_GROWN + MAX_OPPOSED + 3, sizeof(*rows));
	size_t count = 0;

	if (!rows)
		return;
	for (size_t i = 0; i < finder->changed.count; i++) {
		const struct changed *function = &finder->changed.items[i];

		add_to(&profiled, function->row);
		if (is_listed(finder, i, change_of(gated)))
			rows[count++] = name_row(finder, function);
		else
			add_to(&others, function->row);
	}
	if (others.before != 0 || others.after != 0)
		rows[count++] = others;
	if (fabs(gated.before - profiled.before) >= 0.5 ||
	    fabs(gated.after - profiled.after) >= 0.5)
		rows[count++] = (struct function_change){ "[variation between runs]",
							  .before = gated.before - profiled.before,
							  .after = gated.after - profiled.after };
	rows[count++] = gated;
	gate->functions = rows;
	gate->n_functions = count;
}

enum pmuinfo_status function_changes_find(struct comparison *comparison, struct gate *gate,
					  const struct profile *profile, uint32_t before,
					  uint32_t after, struct pmuinfo_error *err)
{
	const struct run_series *series = gate->measure->series.items;
	const struct function_change gated = { "total", .before = series[0].summary.mean,
					       .after = series[gate->candidate].summary.mean };
	const uint32_t types[] = { [BEFORE] = before, [AFTER] = after };
	const struct call_tree_options options = { .grouping.by_name = true,
						   .types = types,
						   .n_types = ARRAY_SIZE(types),
						   .order = CALLS_BY_NAME,
						   .inverted = true };
	struct finder finder = { .direction = change_of(gated) < 0 ? -1 : 1,
				 .arena = &comparison->arena };
	enum pmuinfo_status status = call_tree_build(&finder.tree, profile, &options, err);

	if (!status && !list_functions(&finder))
		status = error_no_memory(err);
	if (!status)
		fill_rows(&finder, gated, gate);
	array_free(&finder.changed);
	call_tree_release(&finder.tree);
	return status;
}
