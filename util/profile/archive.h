/* Packs a recording into a bundle, with the files of every binary that its samples touch. */
#pragma once

#include "util/profile/profile.h"

struct archive_totals {
	size_t files;
	uint64_t bytes;
};

/* The bundle appears whole or not at all. A notice tells of each binary that it lacks. */
struct error *archive_write(struct profile *profile, const char *path, struct archive_totals *ret);
