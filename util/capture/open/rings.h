/* The kernel's ring buffers: one for each CPU, or one for each thread of a per-thread target. */
#pragma once

#include <sys/uio.h>

#include "util/capture/open/counters.h"

struct ring_member {
	int fd;
	uint32_t event;
	pid_t tid;
	uint64_t id;
};

struct ring {
	uint32_t index;
	int cpu;   /* -1 in a per-thread ring */
	pid_t tid; /* in a per-CPU ring, its first thread's, or -1 */
	/* What writes to it. The first is the one mapped: an event with an AUX area, if any. */
	VEC(struct ring_member) members;
	struct perf_event_mmap_page *page;
	size_t mapped_size; /* the first page and the data */
	size_t size;	    /* the data */

	size_t watched; /* the members before this one have exited */
	struct perf_mmap *map;
};

typedef VEC(struct ring) ring_vec;

/*
 * Maps the rings and joins every descriptor to its own. Where locked memory does not allow
 * `pages`, it halves them, down to `least_pages`.
 */
struct error *rings_map(const struct counters *counters, size_t pages, size_t least_pages,
			ring_vec *ret);
void rings_unmap(ring_vec *rings);

/* The unread records, in two pieces; the wrap can split a record. Gives their total size. */
size_t ring_peek(struct ring *ring, struct iovec pieces[2]);
/* Hands the space of `size` peeked bytes back to the kernel. */
void ring_consume(struct ring *ring, size_t size);
