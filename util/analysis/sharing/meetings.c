#include "util/analysis/sharing/meetings.h"

#include <math.h>
#include <stddef.h>

enum {
	LEAST_MEETINGS = 10,
	/* With this many pairs in the nearer bins, up to 25 us at 4 kHz, the rest are not asked. */
	ENOUGH_MEETINGS = 30,
	NEARER_BINS = 8,
};

/* The meetings that are seen, as a share of those by chance, under each explanation. */
constexpr double SHARE_AT_ONCE = 0.8;
constexpr double SHARE_IN_TURNS = 0.15;
/* A log-likelihood ratio. Each pair of samples is counted from both sides, so it is doubled. */
#define DECISIVE 16

void meetings_add(struct meetings *total, const struct meetings *part)
{
	for (size_t bin = 0; bin < MEETING_BINS; bin++) {
		total->seen[bin] += part->seen[bin];
		total->by_chance[bin] += part->by_chance[bin];
	}
}

/* A sequential test, from the nearest pairs outwards: wider ones can span the end of a turn. */
enum concurrence meetings_judge(const struct meetings *meetings)
{
	double score = 0, nearer_score = 0, by_chance = 0;
	for (size_t bin = 0; bin < MEETING_BINS && fabs(score) < DECISIVE; bin++) {
		if (bin >= NEARER_BINS && by_chance >= ENOUGH_MEETINGS)
			break;
		score += meetings->seen[bin] * log(SHARE_AT_ONCE / SHARE_IN_TURNS) -
			 meetings->by_chance[bin] * (SHARE_AT_ONCE - SHARE_IN_TURNS);
		by_chance += meetings->by_chance[bin];
		nearer_score = bin < NEARER_BINS ? score : nearer_score;
	}
	/* Short turns look just so: no meeting among near pairs, and many among wide ones. */
	bool overturned = score > 0 && nearer_score < -DECISIVE / 4.0;
	if (overturned || (fabs(score) < DECISIVE && by_chance < LEAST_MEETINGS))
		return CONCURRENCE_TOO_THIN;
	return score > 0 ? CONCURRENCE_AT_ONCE : CONCURRENCE_IN_TURNS;
}
