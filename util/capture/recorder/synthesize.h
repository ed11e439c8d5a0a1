/* Makes the records that the kernel would have sent for what existed before the recording. */
#pragma once

#include <sys/types.h>

#include "util/base/keymap.h"
#include "util/data/record_build.h"

struct synthesis {
	const struct event *event; /* the tracking event, which lays out the trailers */
	struct text records;	   /* every function appends here, with time 0 */
	struct keymap build_ids;   /* by device and inode */
};

#define SYNTHESIS(tracking) ((struct synthesis){ .event = (tracking), .build_ids = KEYMAP(2, 3) })

void synthesis_release(struct synthesis *synthesis);

struct record_trailer synthesis_trailer(const struct synthesis *synthesis, pid_t pid, pid_t tid);

/* Only root can list them. */
void synthesize_bpf_programs(struct synthesis *synthesis);
/* The kernel, its modules and those programs. False if their addresses are hidden. */
bool synthesize_kernel(struct synthesis *synthesis);
/* `name` is null for the one that the thread has now. */
void synthesize_thread(struct synthesis *synthesis, pid_t pid, pid_t tid, const char *name);
/* A process's executable mappings, and with attr.mmap_data the others. */
void synthesize_mappings(struct synthesis *synthesis, pid_t pid);
