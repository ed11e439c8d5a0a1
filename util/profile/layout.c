/* A layout is the root of a treap whose paths are copied on change. */
#include "util/profile/layout.h"

#include "util/base/keymap.h"

enum {
	FIRST_FLATTENING = 256, /* searches */
	FLATTENED_PER_SEARCH = 8,
};

struct layout_node {
	layout_id below, above;
	uint32_t mapping;
};

struct edit {
	struct layouts *layouts;
	layout_id first_new; /* nodes from here on are in no layout yet, and may be changed */
};

struct halves {
	layout_id below, above;
};

void layouts_release(struct layouts *layouts)
{
	vec_release(&layouts->mappings);
	vec_release(&layouts->nodes);
}

static const struct mapping *mapping_of(const struct layouts *layouts, layout_id node)
{
	return &layouts->mappings.at[layouts->nodes.at[node].mapping];
}

static layout_id rebuilt(const struct edit *edit, layout_id id, struct layout_node node)
{
	if (id >= edit->first_new) {
		edit->layouts->nodes.at[id] = node;
		return id;
	}
	if (!memcmp(&edit->layouts->nodes.at[id], &node, sizeof(node)))
		return id;
	vec_push(&edit->layouts->nodes, node);
	return edit->layouts->nodes.len - 1;
}

/* The mappings that start before `address`, and the rest. */
static struct halves split(const struct edit *edit, layout_id root, uint64_t address)
{
	if (!root)
		return (struct halves){};
	struct layout_node node = edit->layouts->nodes.at[root];
	if (mapping_of(edit->layouts, root)->start < address) {
		struct halves halves = split(edit, node.above, address);
		node.above = halves.below;
		return (struct halves){ rebuilt(edit, root, node), halves.above };
	}
	struct halves halves = split(edit, node.below, address);
	node.below = halves.above;
	return (struct halves){ halves.below, rebuilt(edit, root, node) };
}

static layout_id join(const struct edit *edit, layout_id below, layout_id above)
{
	if (!below || !above)
		return below ?: above;
	struct layout_node low = edit->layouts->nodes.at[below];
	struct layout_node high = edit->layouts->nodes.at[above];
	if (hash_mix(hash_mix(0, low.mapping), 0) > hash_mix(hash_mix(0, high.mapping), 0)) {
		low.above = join(edit, low.above, above);
		return rebuilt(edit, below, low);
	}
	high.below = join(edit, below, high.below);
	return rebuilt(edit, above, high);
}

static layout_id append(const struct edit *edit, layout_id root, struct mapping mapping)
{
	if (mapping.start >= mapping.end)
		return root;
	struct layouts *layouts = edit->layouts;
	vec_push(&layouts->mappings, mapping);
	vec_push(&layouts->nodes, (struct layout_node){ .mapping = layouts->mappings.len - 1 });
	return join(edit, root, layouts->nodes.len - 1);
}

layout_id layout_with(struct layouts *layouts, layout_id layout, const struct mapping *mapping)
{
	if (mapping->start >= mapping->end)
		return layout;
	if (!layouts->nodes.len)
		vec_resize(&layouts->nodes, LAYOUT_EMPTY + 1);

	/* What is left of the mappings that the new one's ends fall in. */
	struct mapping head = { .start = mapping->start }, tail = {};
	const struct mapping *cut = layout_find(layouts, layout, mapping->start);

	if (cut) {
		head = *cut;
		head.end = mapping->start;
	}
	cut = layout_find(layouts, layout, mapping->end - 1);
	if (cut) {
		tail = *cut;
		tail.pgoff += mapping->end - tail.start;
		tail.start = mapping->end;
	}

	struct edit edit = { layouts, layouts->nodes.len };
	struct halves halves = split(&edit, layout, head.start);
	layout_id above = split(&edit, halves.above, mapping->end).above;
	layout_id middle = append(&edit, LAYOUT_EMPTY, head);
	middle = append(&edit, append(&edit, middle, *mapping), tail);
	return join(&edit, join(&edit, halves.below, middle), above);
}

const struct mapping *layout_find(const struct layouts *layouts, layout_id layout, uint64_t address)
{
	while (layout) {
		const struct mapping *mapping = mapping_of(layouts, layout);
		if (address - mapping->start < mapping->end - mapping->start)
			return mapping;
		const struct layout_node *node = &layouts->nodes.at[layout];
		layout = address < mapping->start ? node->below : node->above;
	}
	return nullptr;
}

/* False if there are more mappings than `most`. */
static bool flatten(struct layout_index *index, const struct layouts *layouts, layout_id id,
		    size_t most)
{
	for (; id; id = layouts->nodes.at[id].above) {
		const struct layout_node *node = &layouts->nodes.at[id];
		if (!flatten(index, layouts, node->below, most) || index->starts.len == most)
			return false;
		vec_push(&index->starts, mapping_of(layouts, id)->start);
		vec_push(&index->mappings, node->mapping);
	}
	return true;
}

/* The searches so far pay for each attempt, so a layout that is soon replaced costs no more. */
static void flatten_when_due(struct layout_index *index, const struct layouts *layouts)
{
	uint64_t searches = ++index->searches;
	if (searches >= FIRST_FLATTENING && powerof2(searches) &&
	    !flatten(index, layouts, index->layout, searches * FLATTENED_PER_SEARCH))
		index->starts.len = index->mappings.len = 0;
}

const struct mapping *layout_index_find(struct layout_index *index, const struct layouts *layouts,
					layout_id layout, uint64_t address)
{
	if (index->layout != layout || index->renumberings != layouts->renumberings) {
		index->layout = layout;
		index->renumberings = layouts->renumberings;
		index->searches = index->starts.len = index->mappings.len = 0;
	}
	if (!index->starts.len) {
		flatten_when_due(index, layouts);
		return layout_find(layouts, layout, address);
	}
	/* With no branch to mispredict, and both next steps fetched ahead. */
	const uint64_t *start = index->starts.at;
	for (size_t left = index->starts.len, half; (half = left / 2); left -= half) {
		__builtin_prefetch(start + half / 2);
		__builtin_prefetch(start + half + half / 2);
		start += half & -(size_t)(start[half] <= address);
	}
	const struct mapping *mapping =
		&layouts->mappings.at[index->mappings.at[start - index->starts.at]];
	return address >= mapping->start && address < mapping->end ? mapping : nullptr;
}

void layout_index_release(struct layout_index *index)
{
	vec_release(&index->starts);
	vec_release(&index->mappings);
}

static void mark(const struct layouts *layouts, layout_id id, uint32_t *nodes, uint32_t *mappings)
{
	for (; id && !nodes[id]; id = layouts->nodes.at[id].above) {
		nodes[id] = mappings[layouts->nodes.at[id].mapping] = 1;
		mark(layouts, layouts->nodes.at[id].below, nodes, mappings);
	}
}

void layouts_keep_only(struct layouts *layouts, const layout_id_pointer_vec *used)
{
	if (!layouts->nodes.len)
		return;
	layouts->renumberings++;
	/* First whether each is used, then its new index. */
	AUTO_FREE uint32_t *nodes = xcalloc(layouts->nodes.len, sizeof(*nodes));
	AUTO_FREE uint32_t *mappings = xcalloc(layouts->mappings.len, sizeof(*mappings));
	vec_for_each(root, used)
		mark(layouts, **root, nodes, mappings);

	size_t count = 0;
	for (size_t i = 0; i < layouts->mappings.len; i++)
		if (mappings[i])
			layouts->mappings.at[mappings[i] = count++] = layouts->mappings.at[i];
	layouts->mappings.len = count;
	count = LAYOUT_EMPTY + 1;
	for (size_t i = count; i < layouts->nodes.len; i++)
		if (nodes[i])
			layouts->nodes.at[nodes[i] = count++] = layouts->nodes.at[i];
	layouts->nodes.len = count;

	for (struct layout_node *node = layouts->nodes.at + 1; --count; node++) {
		node->below = nodes[node->below];
		node->above = nodes[node->above];
		node->mapping = mappings[node->mapping];
	}
	vec_for_each(root, used)
		**root = nodes[**root];
}
