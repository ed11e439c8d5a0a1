/* Tells threads that use a line at once from those that take turns. */
#pragma once

enum {
	MEETING_BINS = 12,
};

/*
 * Among pairs of samples that are close in time, how many have both on the line, and how many would
 * by chance. The nearest pairs are in the first bin.
 */
struct meetings {
	double seen[MEETING_BINS], by_chance[MEETING_BINS];
};

enum concurrence {
	CONCURRENCE_TOO_THIN,
	CONCURRENCE_IN_TURNS,
	CONCURRENCE_AT_ONCE,
};

void meetings_add(struct meetings *total, const struct meetings *part);
enum concurrence meetings_judge(const struct meetings *meetings);
