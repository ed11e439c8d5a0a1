/* Reaches the file behind another process's mapping: deleted, replaced or in its own namespace. */
#pragma once

#include <sys/types.h>

#include "util/data/record.h"

/*
 * Opens the file with the mapping's build id, or else with its inode; -1 if there is no way to it.
 * `tid` is a live thread of the process or of one that shares its mounts, or 0.
 */
int mapped_file_open(const struct mmap_record *mapping, pid_t tid);
/* Whether `path` is the same file for perch as it is for the thread. */
bool mapped_file_in_sight(const char *path, pid_t tid);
/* The length of a path without the " (deleted)" that the kernel adds. */
size_t mapped_file_name_length(const char *path);
/* Opens an O_PATH descriptor's file to read, unless opening has effects: a device, a FIFO. */
int mapped_file_reopen(int place);

struct recording_clock {
	struct perf_event_attr like; /* of an event that has this clock */
	uint64_t started_at;	     /* by the clock of files */
};

/* Whether a file may have been written to since `mapped_at`, a time of the recording. */
bool mapped_file_changed_since(int fd, uint64_t mapped_at, const struct recording_clock *clock);
