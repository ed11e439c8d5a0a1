/* Tells false sharing from true, by the bytes that each thread uses over the whole run. */
#include "util/analysis/sharing/naming.h"

enum {
	BYTE_USED = 1,
	BYTE_WRITTEN = 2,
	/* A thread that reads another's counter now and then does not make its sharing true. */
	NEGLIGIBLE_ONE_IN = 10,
};

static bool writes(const struct named_spot *named)
{
	return named->spot->access.flags & ACCESS_STORE;
}

static void mark(uint8_t *bytes, const struct named_spot *named)
{
	for (uint32_t i = 0; i < named->size; i++)
		bytes[named->line_offset + i] |= BYTE_USED | (writes(named) ? BYTE_WRITTEN : 0);
}

static uint8_t marks_under(const uint8_t *bytes, const struct named_spot *named)
{
	uint8_t marks = 0;
	for (uint32_t i = 0; i < named->size; i++)
		marks |= bytes[named->line_offset + i];
	return marks;
}

static bool conflicts(const uint8_t *bytes, const struct named_spot *named)
{
	return marks_under(bytes, named) & (writes(named) ? BYTE_USED : BYTE_WRITTEN);
}

/* `own` to `end` are one thread's spots. */
static void classify_thread(struct named_spot *own, const struct named_spot *end,
			    const struct named_spot *spots, size_t count, uint32_t span)
{
	AUTO_FREE uint8_t *ours = xcalloc(2, span);
	uint8_t *theirs = ours + span;
	bool is_writer = false;
	for (const struct named_spot *named = own; named < end; named++) {
		mark(ours, named);
		is_writer |= writes(named);
	}
	/* How often others take the line away for bytes that this thread uses, and for the rest. */
	uint64_t for_ours = 0, for_theirs = 0;
	for (const struct named_spot *other = spots; other < spots + count; other++) {
		const struct spot *spot = other->spot;
		if ((other >= own && other < end) || spot->from > own->spot->until ||
		    spot->until < own->spot->from)
			continue;
		mark(theirs, other);
		if (conflicts(ours, other))
			for_ours += spot->samples + spot->evidence;
		else if (!marks_under(ours, other) && (is_writer || writes(other)))
			for_theirs += spot->samples + spot->evidence;
	}
	bool can_be_true = for_ours * NEGLIGIBLE_ONE_IN > for_theirs;
	bool can_be_false = for_theirs * NEGLIGIBLE_ONE_IN > for_ours;
	for (struct named_spot *named = own; named < end; named++) {
		named->overlaps = conflicts(theirs, named);
		named->verdict = can_be_true && (named->overlaps || !can_be_false) ? VERDICT_TRUE
				 : can_be_false					   ? VERDICT_FALSE
						: VERDICT_UNKNOWN;
	}
}

void classify_overlaps(struct named_spot *spots, size_t count, uint32_t span)
{
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && spots[end].spot->task.tid == spots[first].spot->task.tid)
			end++;
		classify_thread(spots + first, spots + end, spots, count, span);
	}
}
