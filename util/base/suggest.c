#include "util/base/suggest.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum {
	LONGEST_WORD = 96,
};

/* Edits between two words, where swapping neighbours is one and case is none. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	unsigned char cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			int differ = tolower((unsigned char)a[i - 1]) !=
				     tolower((unsigned char)b[j - 1]);
			int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
			best = MIN(best, cost[i - 1][j - 1] + differ);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[a_length][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
	size_t typed_length = strnlen(suggestion->typed, LONGEST_WORD);
	size_t distance =
		edit_distance(suggestion->typed, typed_length, name, strnlen(name, LONGEST_WORD));
	size_t near = typed_length / 3 + 1;
	if (typed_length > 2 && strstr(name, suggestion->typed))
		distance = MIN(distance, near);
	if (distance <= near && (!suggestion->best || distance < suggestion->distance)) {
		suggestion->best = name;
		suggestion->distance = distance;
	}
}
