#include "util/binary/dwarf/ranges.h"

#include "util/base/sort.h"

void range_index_add(struct range_index *index, struct range range)
{
	if (range.start < range.end && !is_discarded_code(range.start))
		vec_push(&index->ranges, range);
}

void range_index_finish(struct range_index *index)
{
	size_t count = index->ranges.len;
	AUTO_FREE struct range *added = STEAL(index->ranges.at);
	AUTO_FREE struct ranked *order = xcalloc(count + 1, sizeof(*order));
	for (size_t i = 0; i < count; i++)
		order[i] = (struct ranked){ added[i].start, i };
	sort_ranked(order, count);

	*index = (struct range_index){};
	vec_reserve(&index->ranges, count);
	uint64_t covered = 0;
	for (size_t i = 0; i < count; i++) {
		struct range range = added[order[i].value];
		range.start = MAX(range.start, covered);
		if (range.start < range.end)
			covered = vec_push(&index->ranges, range)->end;
	}
}

const struct range *range_index_find(const struct range_index *index, uint64_t address)
{
	const struct range *ranges = index->ranges.at;
	size_t at = PARTITION_POINT(index->ranges.len, i, ranges[i].end <= address);
	return at < index->ranges.len && ranges[at].start <= address ? &ranges[at] : nullptr;
}

void range_index_release(struct range_index *index)
{
	vec_release(&index->ranges);
}

/* Cuts the addresses at every start and end, then paints the pieces in the order of addition. */
void range_index_finish_nested(struct range_index *index)
{
	size_t count = index->ranges.len;
	if (!count)
		return;
	AUTO_FREE struct range *added = STEAL(index->ranges.at);
	AUTO_FREE struct ranked *cuts = xreallocarray(nullptr, 2 * count, sizeof(*cuts));
	for (size_t i = 0; i < count; i++) {
		cuts[2 * i] = (struct ranked){ added[i].start, 2 * i };
		cuts[2 * i + 1] = (struct ranked){ added[i].end, 2 * i + 1 };
	}
	sort_ranked(cuts, 2 * count);

	*index = (struct range_index){};
	AUTO_FREE size_t *piece_at = xreallocarray(nullptr, 2 * count, sizeof(*piece_at));
	for (size_t i = 0; i < 2 * count; i++) {
		if (i && cuts[i].key != cuts[i - 1].key)
			vec_push(&index->ranges,
				 (struct range){ cuts[i - 1].key, cuts[i].key, UINT64_MAX });
		piece_at[cuts[i].value] = index->ranges.len;
	}
	for (size_t i = 0; i < count; i++)
		for (size_t piece = piece_at[2 * i]; piece < piece_at[2 * i + 1]; piece++)
			index->ranges.at[piece].value = added[i].value;

	size_t kept = 0;
	vec_for_each(piece, &index->ranges)
		if (piece->value != UINT64_MAX)
			index->ranges.at[kept++] = *piece;
	index->ranges.len = kept;
}
