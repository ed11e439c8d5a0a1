/* "Did you mean": offer each valid name, then read `best`. */
#pragma once

#include <stddef.h>

struct suggestion {
	const char *typed;
	const char *best; /* null while nothing offered is near */
	size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *name);
