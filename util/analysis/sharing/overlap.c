/* Tells false sharing from true, by the bytes that each thread uses over the whole run. */
#include "util/analysis/sharing/naming.h"

enum {
	BYTE_USED = 1,
	BYTE_WRITTEN = 2,
	/* A thread that reads another's counter now and then does not make their sharing true. */
	SELDOM_ONE_IN = 25,
	NEGLIGIBLE_ONE_IN = 10,
};

static bool writes(const struct named_spot *named)
{
	return named->spot->access.flags & ACCESS_STORE;
}

static void mark(uint8_t *bytes, const struct named_spot *named)
{
	for (uint32_t i = 0; i < named->size; i++)
		bytes[named->start + i] |= BYTE_USED | (writes(named) ? BYTE_WRITTEN : 0);
}

static uint8_t marks_under(const uint8_t *bytes, const struct named_spot *named)
{
	uint8_t marks = 0;
	for (uint32_t i = 0; i < named->size; i++)
		marks |= bytes[named->start + i];
	return marks;
}

static bool conflicts(const uint8_t *bytes, const struct named_spot *named)
{
	return marks_under(bytes, named) & (writes(named) ? BYTE_USED : BYTE_WRITTEN);
}

static uint64_t weight_of(const struct named_spot *named)
{
	return named->spot->samples + named->spot->evidence;
}

/* Marks the bytes that a thread's spots use more than seldom. */
static void mark_habits(uint8_t *bytes, const struct named_spot *own, const struct named_spot *end,
			uint32_t span)
{
	AUTO_FREE uint64_t *weights = xcalloc(span, sizeof(*weights));
	uint64_t most = 0;
	for (const struct named_spot *named = own; named < end; named++) {
		mark(bytes, named);
		for (uint32_t at = named->start; at < named->start + named->size; at++) {
			weights[at] += weight_of(named);
			most = MAX(most, weights[at]);
		}
	}
	for (uint32_t at = 0; at < span; at++)
		if (weights[at] * SELDOM_ONE_IN < most)
			bytes[at] = 0;
}

/* `own` to `end` are one thread's spots. */
static void classify_thread(struct named_spot *own, const struct named_spot *end,
			    const struct named_spot *spots, size_t count, uint32_t span)
{
	AUTO_FREE uint8_t *ours = xcalloc(2, span);
	uint8_t *theirs = ours + span;
	mark_habits(ours, own, end, span);
	bool is_writer = memchr(ours, BYTE_USED | BYTE_WRITTEN, span);
	/* How often others take the line away for bytes that this thread uses, and for the rest. */
	uint64_t for_ours = 0, for_theirs = 0;
	for (const struct named_spot *other = spots; other < spots + count; other++) {
		const struct spot *spot = other->spot;
		if ((other >= own && other < end) || spot->from > own->spot->until ||
		    spot->until < own->spot->from)
			continue;
		mark(theirs, other);
		if (conflicts(ours, other))
			for_ours += weight_of(other);
		else if (!marks_under(ours, other) && (is_writer || writes(other)))
			for_theirs += weight_of(other);
	}
	bool can_be_true = for_ours * NEGLIGIBLE_ONE_IN > for_theirs;
	bool can_be_false = for_theirs * NEGLIGIBLE_ONE_IN > for_ours;
	for (struct named_spot *named = own; named < end; named++) {
		named->overlaps = conflicts(theirs, named);
		if (can_be_true && can_be_false && named->overlaps)
			named->true_share = (double)for_ours / (double)(for_ours + for_theirs);
		else
			named->true_share = can_be_true && !can_be_false;
		named->false_share = can_be_false ? 1 - named->true_share : 0;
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
