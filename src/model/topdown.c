#include "model/topdown.h"

#include <math.h>

#include "base/text.h"
#include "model/origin.h"

/* The largest vendor's tree has under 200 nodes for a core type. Past this there is no verdict. */
#define MAX_NODES 2000
/* The vendors' estimates stray a little outside 0 to 100%. */
#define SLACK_PERCENT 5

struct rows {
	ARRAY_MEMBERS(const struct count *);
	bool is_cut;
};

bool topdown_same_name(const char *a, const char *b)
{
	a = text_after(a, "tma_") ?: a;
	b = text_after(b, "tma_") ?: b;
	for (; *a && *b; a++, b++)
		if (text_lower(*a) != text_lower(*b) && !(strchr("-_", *a) && strchr("-_", *b)))
			return false;
	return *a == *b;
}

bool topdown_is_node(const struct count *row)
{
	return row->parent && row->kind == COUNT_METRIC && row->scope == SCOPE_TOTAL &&
	       !row->cgroup && !row->region && !row->has_time;
}

/* HiSilicon's table has fractions. */
static double percent_of(const struct count *row)
{
	return count_value(row) * (row->unit ? 1 : 100);
}

/* Why no verdict may rest on the row, as the end of a sentence; or NULL. */
static const char *find_doubt(const struct count *row)
{
	if (row->status == COUNT_NOT_SCHEDULED || causes_has(row->causes, CAUSE_BRIEFLY_COUNTED))
		return "was multiplexed too much (--passes avoids that)";
	if (!count_status_has_value(row->status))
		return "has no value";
	if (percent_of(row) < -SLACK_PERCENT || percent_of(row) > 100 + SLACK_PERCENT)
		return "is outside 0 to 100%";
	if (row->runs > 1 && count_value(row) > row->threshold &&
	    count_value(row) - 2 * row->stddev / sqrt(row->runs) <= row->threshold)
		return "varies too much between runs";
	return NULL;
}

/* Takes the rows that it uses, so that no circle of parents can repeat one. */
static bool add_children(struct topdown_tree *tree, struct rows *rows, const char *parent,
			 unsigned int level)
{
	for (size_t i = 0; level <= TOPDOWN_MAX_LEVEL && i < rows->count; i++) {
		const struct count *row = rows->items[i];
		struct topdown_node node = { .row = row, .level = level };

		if (!row || !text_equal(row->parent, parent) || !text_equal(row->pmu, tree->pmu))
			continue;
		rows->items[i] = NULL;
		node.is_usable = !find_doubt(row);
		if (!array_append(&tree->nodes, node) ||
		    !add_children(tree, rows, row->event, level + 1))
			return false;
	}
	return true;
}

/* The child of `parent` after `child`, or its first. A NULL parent is the root. */
static struct topdown_node *next_child(const struct topdown_tree *tree, struct topdown_node *parent,
				       struct topdown_node *child)
{
	struct topdown_node *end = tree->nodes.items + tree->nodes.count, *last = child ?: parent;
	unsigned int level = parent ? parent->level + 1 : 1;

	for (child = last ? last + 1 : tree->nodes.items; child < end && child->level >= level;
	     child++)
		if (child->level == level)
			return child;
	return NULL;
}

static bool is_retiring(const struct topdown_node *node)
{
	return topdown_same_name(node->row->event, "retiring");
}

static bool exceeds(const struct topdown_node *node)
{
	return node->is_usable && count_value(node->row) > node->row->threshold;
}

static void apply_thresholds(struct topdown_tree *tree, struct topdown_node *parent)
{
	for (struct topdown_node *node = NULL; (node = next_child(tree, parent, node));) {
		node->is_shown = true;
		node->is_past = exceeds(node);
		/* Intel's thresholds below retiring do not depend on that of retiring. */
		for (struct topdown_node *child = NULL;
		     is_retiring(node) && (child = next_child(tree, node, child));)
			node->is_past |= node->is_usable && exceeds(child);
		if (node->is_past)
			apply_thresholds(tree, node);
	}
}

/* Retiring is useful work, so any loss comes before it. */
static bool outranks(const struct topdown_node *node, const struct topdown_node *best)
{
	if (!best || is_retiring(node) != is_retiring(best))
		return !best || is_retiring(best);
	return count_value(node->row) > count_value(best->row);
}

/* The largest child that is past its threshold. There is none if a child is in doubt. */
static struct topdown_node *choose_child(const struct topdown_tree *tree,
					 struct topdown_node *parent, const struct count **doubted)
{
	struct topdown_node *best = NULL;

	for (struct topdown_node *node = NULL; (node = next_child(tree, parent, node));) {
		if (!node->is_usable) {
			*doubted = node->row;
			return NULL;
		}
		if (node->is_past && outranks(node, best))
			best = node;
	}
	return best;
}

static const char *meaning_of(const struct count *row)
{
	static const char *const meanings[][2] = {
		{ "frontend-bound", ": the core waits for instructions" },
		{ "bad-speculation", ": the core does work that it then discards" },
		{ "backend-bound", ": the core waits for data or for execution units" },
		{ "smt-contention", ": the core's other thread takes the slots" },
		{ "retiring", ": the core is busy, so only fewer or simpler instructions help" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		if (topdown_same_name(row->event, meanings[i][0]))
			return meanings[i][1];
	return "";
}

/* `path` leads from level 1 down to the bottleneck. */
static void name_bottleneck(struct buffer *text, const struct count *const *path, size_t depth)
{
	for (size_t i = depth; i-- > 0;)
		buffer_printf(text, "%s %s (%s%.1f%%)",
			      i + 1 == depth ? "The bottleneck is" : ", in", path[i]->event,
			      path[i]->status == COUNT_COUNTED ? "" : "~", percent_of(path[i]));
	buffer_printf(text, "%s.", meaning_of(path[0]));
}

static const char *record_command(const struct count *row, struct arena *arena)
{
	const char *command = row->command;

	if (!row->locate)
		return NULL;
	if (!text_ends_with(row->locate, " --"))
		return arena_printf(arena, "pmuinfo record %s", row->locate);
	/* The rows have only the start of a longer one. */
	if (!command || strlen(command) > ORIGIN_MAX_LINE_BYTES)
		command = "COMMAND";
	return arena_printf(arena, "pmuinfo record %s %s", row->locate, command);
}

static void judge(struct topdown_tree *tree, struct arena *arena)
{
	const struct count *path[TOPDOWN_MAX_LEVEL], *doubted = NULL;
	struct topdown_node *node = NULL;
	struct buffer text = { 0 };
	size_t depth = 0;

	while ((node = choose_child(tree, node, &doubted))) {
		node->is_bottleneck = true;
		path[depth++] = node->row;
	}
	if (depth) {
		name_bottleneck(&text, path, depth);
		tree->command = record_command(path[depth - 1], arena);
	}
	if (doubted && depth)
		buffer_printf(&text, " Level %zu is undecided, because %s %s.", depth + 1,
			      doubted->event, find_doubt(doubted));
	else if (doubted)
		buffer_printf(&text, "No bottleneck can be named, because %s %s.", doubted->event,
			      find_doubt(doubted));
	else if (!depth)
		buffer_add_text(&text,
				"Nothing is past its threshold, so no bottleneck stands out.");
	tree->verdict = arena_strdup(arena, buffer_text(&text));
	arena->failed |= text.failed;
	buffer_free(&text);
}

static bool list_rows(struct rows *rows, const struct counts *counts)
{
	bool has_means = false, has_sums = false;

	array_for_each(row, &counts->rows) {
		has_means |= topdown_is_node(row) && !row->run;
		has_sums |= topdown_is_node(row) && !row->has_rank;
	}
	array_for_each(row, &counts->rows) {
		if (!topdown_is_node(row) || (has_means && row->run) || (has_sums && row->has_rank))
			continue;
		rows->is_cut = rows->count == MAX_NODES;
		if (!rows->is_cut && !array_append(rows, row))
			return false;
	}
	return true;
}

bool topdown_trees_build(struct topdown_trees *trees, const struct counts *counts)
{
	struct rows rows = { 0 };
	bool ok = list_rows(&rows, counts);

	for (size_t i = 0; ok && i < rows.count; i++) {
		struct topdown_tree *tree;

		if (!rows.items[i] || !text_equal(rows.items[i]->parent, TOPDOWN_ROOT))
			continue;
		tree = array_push(trees);
		if (tree)
			tree->pmu = rows.items[i]->pmu;
		ok = tree && add_children(tree, &rows, TOPDOWN_ROOT, 1);
		if (!ok)
			break;
		apply_thresholds(tree, NULL);
		if (rows.is_cut)
			tree->verdict = arena_printf(&trees->arena,
						     "No bottleneck can be named, because there "
						     "are more nodes than the limit of %d.",
						     MAX_NODES);
		else
			judge(tree, &trees->arena);
	}
	array_free(&rows);
	return ok && !trees->arena.failed;
}

const char *topdown_remark(const struct topdown_node *node)
{
	if (node->is_bottleneck)
		return "bottleneck";
	return node->is_past ? "high" : "";
}

void topdown_trees_release(struct topdown_trees *trees)
{
	array_for_each(tree, trees)
		array_free(&tree->nodes);
	array_free(trees);
	arena_free(&trees->arena);
}
