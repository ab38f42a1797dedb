/* A profile's stacks, joined where they start alike. */
#ifndef PMUINFO_MODEL_CALL_TREE_H
#define PMUINFO_MODEL_CALL_TREE_H

#include "model/profile_sites.h"

#define CALL_TREE_ROOT 0

/* The root stands for the whole profile, and has no site. Links that lead nowhere are 0. */
struct call_node {
	uint32_t site;
	uint32_t parent;
	uint32_t depth; /* 0 for the root */
	uint32_t first_child;
	uint32_t next_sibling;
	uint32_t waiter; /* with `splits_waits`: how many calls up its waits belong */
};

struct share {
	int64_t self;
	int64_t total; /* with all that it calls */
};

enum call_order {
	CALLS_BY_NAME,
	CALLS_BY_TOTAL, /* of the first type, the greatest first */
};

struct call_tree_options {
	struct grouping grouping;
	const uint32_t *types; /* the tree's columns; at least one */
	size_t n_types;
	enum call_order order;
	bool inverted;	   /* leaves next to the root, with their callers as children */
	bool splits_waits; /* the columns come a second time, with only the waits */
};

struct call_tree {
	struct sites sites;
	size_t n_columns;
	ARRAY(struct call_node) nodes; /* a parent comes before its children */
	ARRAY(struct share) shares;
};

/* Borrows the profile and the options. Leaves out samples of all 0. Release it either way. */
enum pmuinfo_status call_tree_build(struct call_tree *tree, const struct profile *profile,
				    const struct call_tree_options *options,
				    struct pmuinfo_error *err);
void call_tree_release(struct call_tree *tree);

/* The node that follows in depth-first order, perhaps passing over its children; 0 at the end. */
uint32_t call_tree_next(const struct call_tree *tree, uint32_t node, bool descend);

/* One for each column. */
static inline struct share *call_tree_shares(const struct call_tree *tree, uint32_t node)
{
	return &tree->shares.items[node * tree->n_columns];
}

static inline const struct site *call_tree_site(const struct call_tree *tree, uint32_t node)
{
	return &tree->sites.list.items[tree->nodes.items[node].site];
}

#endif
