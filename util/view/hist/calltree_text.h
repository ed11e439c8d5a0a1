/* A row's call graph in perf's text. */
#pragma once

#include "util/view/hist/style.h"

/* `known` is a call that the row's own line makes plain, and that a tree need not start with. */
void calltree_print(struct calltree *tree, const struct hist_event *event,
		    const struct graph_style *style, const char *known, struct text *text);

/* How many of a split node's children pass the threshold. */
uint32_t call_node_shown_children(const struct call_node *node, const struct hist_event *event,
				  const struct graph_style *style);
