#include "util/analysis/hist/calltree.h"

/* A walk's value is a path above the number of frames that it has left. Its key is scratch. */
#define WALK(path, left) ((struct ranked){ .value = (uint64_t)(path) << 32 | (left) })
constexpr uint32_t ENDED = UINT32_MAX;

static const struct hist_path *path_of(const struct calltree *tree, const struct ranked *walk)
{
	return &tree->hist->paths.at[walk->value >> 32];
}

static uint32_t site_ahead(struct id_list stack, enum call_order order, uint32_t left)
{
	return stack.at[order == ORDER_CALLER ? left - 1 : stack.len - left];
}

static void add_walk(struct calltree *tree, uint32_t path, uint32_t left)
{
	if (tree->walks.len && vec_last(&tree->walks)->value >> 32 == path)
		return;
	vec_push(&tree->walks, WALK(path, left));
	tree->root.period += tree->hist->paths.at[path].period;
	tree->root.samples += tree->hist->paths.at[path].samples;
	tree->root.walks = tree->walks.at;
	tree->root.walk_count = tree->walks.len;
}

/* Which tree a site belongs to. Most sites are asked about in one context many times over. */
struct tree_finder {
	const struct hist *hist;
	struct calltree **of_row;
	struct found_tree {
		uint32_t context; /* plus 1 */
		uint32_t row;
	} *of_site;
};

static struct calltree *find_tree(const struct tree_finder *finder, uint32_t context, uint32_t site)
{
	struct found_tree *found = &finder->of_site[site];
	if (found->context != context + 1)
		*found = (struct found_tree){ context + 1,
					      hist_find_row(finder->hist, context, site) };
	return found->row == HIST_NO_ROW ? nullptr : finder->of_row[found->row];
}

void calltrees_init(struct calltree *trees, const struct hist *hist, const uint32_t *rows,
		    size_t count, enum call_order order)
{
	AUTO_FREE struct calltree **of_row = xcalloc(hist->rows.len, sizeof(*of_row));
	AUTO_FREE struct found_tree *of_site =
		xcalloc(id_lists_count(&hist->sites), sizeof(*of_site));
	const struct tree_finder finder = { hist, of_row, of_site };
	for (size_t i = 0; i < count; i++) {
		trees[i] = (struct calltree){ hist, order };
		of_row[rows[i]] = &trees[i];
	}
	for (uint32_t id = 0; count && id < hist->paths.len; id++) {
		const struct hist_path *path = &hist->paths.at[id];
		if (path->event)
			continue;
		struct id_list stack = id_lists_get(&hist->stacks, path->stack);
		struct calltree *tree = find_tree(&finder, path->context, path->site);
		if (tree)
			add_walk(tree, id, stack.len);
		for (uint32_t left = hist_has_children(hist) ? stack.len : 0; left; left--) {
			tree = find_tree(&finder, path->context, site_ahead(stack, order, left));
			if (tree)
				add_walk(tree, id, left);
		}
	}
}

void calltree_release(struct calltree *tree)
{
	vec_release(&tree->walks);
	arena_release(&tree->arena);
}

static int compare_nodes(const void *a, const void *b)
{
	const struct call_node *left = a, *right = b;
	return COMPARE(right->period, left->period) ?: strcmp(left->call->text, right->call->text);
}

/* Takes each walk one frame on, and sorts them by the call that they have come to. */
static void step(const struct calltree *tree, struct ranked *walks, uint32_t count)
{
	const struct hist *hist = tree->hist;
	for (struct ranked *walk = walks; walk < walks + count; walk++) {
		uint32_t left = (uint32_t)walk->value;
		walk->key = ENDED;
		if (!left)
			continue;
		struct id_list stack = id_lists_get(&hist->stacks, path_of(tree, walk)->stack);
		walk->key = hist->calls.at[site_ahead(stack, tree->order, left)];
		walk->value--;
	}
	sort_ranked(walks, count);
}

void calltree_split(struct calltree *tree, struct call_node *node)
{
	struct ranked *walks = STEAL(node->walks);
	if (!walks)
		return;
	step(tree, walks, node->walk_count);
	size_t going_on = PARTITION_POINT(node->walk_count, i, walks[i].key != ENDED);
	for (size_t i = 0; i < going_on; i++)
		node->child_count += !i || walks[i].key != walks[i - 1].key;
	node->children = arena_alloc(&tree->arena, node->child_count * sizeof(*node->children));

	struct call_node *child = node->children;
	for (size_t i = 0; i < going_on; i++) {
		child += i && walks[i].key != walks[i - 1].key;
		if (!child->walks) {
			child->walks = &walks[i];
			child->call = &vec_last(&tree->hist->columns)->cells.at[walks[i].key];
		}
		child->walk_count++;
		child->period += path_of(tree, &walks[i])->period;
		child->samples += path_of(tree, &walks[i])->samples;
	}
	qsort(node->children, node->child_count, sizeof(*node->children), compare_nodes);
}
