/*
 * The call graph under a row. A node holds the paths that run through it, and is split into its
 * children only when they are asked for: what a threshold hides or a user leaves closed is free.
 */
#pragma once

#include "util/analysis/hist/hist.h"
#include "util/base/sort.h"

enum call_order {
	ORDER_CALLER, /* callers above their callees */
	ORDER_CALLEE,
};

struct call_node {
	const struct hist_cell *call; /* null at the root */
	uint64_t period, samples;     /* with those of its children */
	struct call_node *children;   /* the largest first */
	uint32_t child_count;
	uint32_t walk_count;
	struct ranked *walks; /* null once it is split */
};

struct calltree {
	const struct hist *hist;
	enum call_order order;
	struct call_node root;
	VEC(struct ranked) walks;
	struct arena arena;
};

/*
 * Starts the trees of `count` rows in one pass over the paths. A row's own samples bring their
 * whole stack; with children, a caller gets the part of the stack from itself on.
 */
void calltrees_init(struct calltree *trees, const struct hist *hist, const uint32_t *rows,
		    size_t count, enum call_order order);
void calltree_release(struct calltree *tree);

/* Fills in the node's children, unless that is done. */
void calltree_split(struct calltree *tree, struct call_node *node);

/* Whether all of a split node's samples go on into one child. */
static inline bool call_node_continues(const struct call_node *node)
{
	return node->child_count == 1 && node->children->samples == node->samples;
}
