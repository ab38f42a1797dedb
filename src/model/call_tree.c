#include "model/call_tree.h"

#include "model/waits.h"

static bool add_node(struct call_tree *tree, struct call_node node)
{
	if (tree->nodes.count == UINT32_MAX || !array_append(&tree->nodes, node))
		return false;
	for (size_t i = 0; i < tree->n_columns; i++)
		if (!array_push(&tree->shares))
			return false;
	return true;
}

/* 0 if out of memory. */
static uint32_t child_of(struct call_tree *tree, struct hashmap *children, uint32_t parent,
			 uint32_t site)
{
	struct call_node node = { site, parent, tree->nodes.items[parent].depth + 1 };
	uint64_t key = (uint64_t)parent << 32 | site;
	const uint64_t *known = hashmap_find(children, key);

	if (known)
		return (uint32_t)*known;
	if (!hashmap_put(children, key, tree->nodes.count) || !add_node(tree, node))
		return 0;
	return (uint32_t)tree->nodes.count - 1;
}

static void add_values(struct share *shares, const struct profile *profile,
		       const struct call_tree_options *options, uint32_t sample)
{
	for (size_t i = 0; i < options->n_types; i++)
		shares[i].self += profile_value(profile, sample, options->types[i]);
}

static bool add_sample(struct call_tree *tree, struct hashmap *children,
		       const struct call_tree_options *options, uint32_t sample)
{
	const struct profile *profile = tree->sites.profile;
	uint32_t node = CALL_TREE_ROOT;
	bool has_value = false;
	size_t depth;

	for (size_t i = 0; i < options->n_types; i++)
		has_value |= profile_value(profile, sample, options->types[i]) != 0;
	if (!has_value)
		return true;
	if (!sites_load_stack(&tree->sites, sample))
		return false;
	depth = tree->sites.stack.count;
	for (size_t i = 0; i < depth; i++) {
		node = child_of(tree, children, node,
				tree->sites.stack.items[options->inverted ? i : depth - 1 - i]);
		if (!node)
			return false;
	}
	add_values(call_tree_shares(tree, node), profile, options, sample);
	if (options->splits_waits && waits_has_sample(profile, sample)) {
		add_values(call_tree_shares(tree, node) + options->n_types, profile, options,
			   sample);
		tree->nodes.items[node].waiter = (uint32_t)waits_find_self(&tree->sites, sample);
	}
	return true;
}

static void add_up(struct call_tree *tree)
{
	for (uint32_t node = (uint32_t)tree->nodes.count; node--;) {
		struct share *ours = call_tree_shares(tree, node);
		struct share *parents = call_tree_shares(tree, tree->nodes.items[node].parent);

		for (size_t i = 0; i < tree->n_columns; i++) {
			ours[i].total += ours[i].self;
			if (node != CALL_TREE_ROOT)
				parents[i].total += ours[i].total;
		}
	}
}

static int compare_names(const void *first, const void *second, void *context)
{
	uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
	const struct call_tree *tree = context;
	int order = COMPARE(tree->nodes.items[a].parent, tree->nodes.items[b].parent);

	if (!order)
		order = site_compare(call_tree_site(tree, a), call_tree_site(tree, b));
	return order ? order : COMPARE(a, b);
}

static int compare_totals(const void *first, const void *second, void *tree)
{
	int64_t a = call_tree_shares(tree, *(const uint32_t *)first)->total;
	int64_t b = call_tree_shares(tree, *(const uint32_t *)second)->total;

	return a != b ? COMPARE(b, a) : compare_names(first, second, tree);
}

static bool link_children(struct call_tree *tree, enum call_order order)
{
	size_t count = tree->nodes.count - 1;
	uint32_t *sorted = calloc(count + 1, sizeof(*sorted));

	if (!sorted)
		return false;
	for (uint32_t i = 0; i < count; i++)
		sorted[i] = i + 1;
	qsort_r(sorted, count, sizeof(*sorted),
		order == CALLS_BY_NAME ? compare_names : compare_totals, tree);
	while (count--) {
		struct call_node *node = &tree->nodes.items[sorted[count]];

		node->next_sibling = tree->nodes.items[node->parent].first_child;
		tree->nodes.items[node->parent].first_child = sorted[count];
	}
	free(sorted);
	return true;
}

enum pmuinfo_status call_tree_build(struct call_tree *tree, const struct profile *profile,
				    const struct call_tree_options *options,
				    struct pmuinfo_error *err)
{
	struct hashmap children = { 0 };
	bool ok;

	*tree = (struct call_tree){
		.sites = { .profile = profile, .grouping = &options->grouping },
		.n_columns = options->n_types * (options->splits_waits ? 2 : 1),
	};
	/* Once the totals fit, so does every sum of some of their parts. */
	for (size_t i = 0; i < options->n_types; i++) {
		int64_t total;
		enum pmuinfo_status status = profile_total(profile, options->types[i], &total, err);

		if (status)
			return status;
	}
	ok = add_node(tree, (struct call_node){ 0 });
	for (uint32_t sample = 0; ok && sample < profile->samples.count; sample++)
		ok = add_sample(tree, &children, options, sample);
	hashmap_free(&children);
	if (!ok)
		return error_no_memory(err);
	add_up(tree);
	return link_children(tree, options->order) ? PMUINFO_OK : error_no_memory(err);
}

void call_tree_release(struct call_tree *tree)
{
	sites_release(&tree->sites);
	array_free(&tree->nodes);
	array_free(&tree->shares);
}

uint32_t call_tree_next(const struct call_tree *tree, uint32_t node, bool descend)
{
	const struct call_node *nodes = tree->nodes.items;

	if (descend && nodes[node].first_child)
		return nodes[node].first_child;
	while (node != CALL_TREE_ROOT && !nodes[node].next_sibling)
		node = nodes[node].parent;
	return nodes[node].next_sibling;
}
