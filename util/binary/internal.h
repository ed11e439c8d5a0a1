/* What the files that implement binary.h share. */
#pragma once

#include "util/base/arena.h"
#include "util/base/workers.h"
#include "util/binary/binary.h"
#include "util/binary/bundle.h"

struct binary_supply {
	struct bundle *bundle; /* or null */
	atomic_bool servers_failed, expects_types;
};

struct binary {
	const struct binary_options *options;
	struct binary_origin origin;
	string_vec jitdumps;
	struct part_slot *_Atomic parts; /* a list, which is read with no lock */
	/* The file with the symbols' names, if they are too many to read in place. */
	const struct blob *_Atomic many_names;
	_Atomic uint64_t mapped; /* see binary_note_reading() */

	pthread_mutex_t lock; /* for what follows */
	struct part_slot *last_made;
	struct arena arena;
	const char *trouble;
	bundle_file_vec used_files;
};

/* The first reason stays. */
PRINTF_LIKE(2) void binary_set_trouble(struct binary *binary, const char *format, ...);

/* Whether the recording names this machine as its host; whether it names another. */
bool binary_recorded_here(const struct binary *binary);
bool binary_recorded_elsewhere(const struct binary *binary);
/* Whether it was recorded here under the kernel release that is running now. */
bool binary_recorded_on_this_release(const struct binary *binary);

/*
 * A file has a *key*, made of what it belongs to (a build id, or else a path) and its role, such as
 * "elf" or "kallsyms". A search looks for the key in the bundle first, and notes the file that it
 * settles on, for the next bundle. Those bytes must last as long as the binary.
 */
char *file_key(const struct build_id *id, const char *path, const char *role);
bool binary_bundled_file(const struct binary *binary, const char *key, struct blob *ret);
void binary_note_file(struct binary *binary, const char *key, struct blob blob);
