/*
 * The adapter to libperf, and the only user of its internal headers. libperf's own open gives up
 * at one exited thread, sets no close-on-exec and hides the descriptors, so the adapter opens each
 * event itself and fills libperf's matrix. libperf reads the counters, closes them and maps rings.
 */
#pragma once

#include <linux/perf_event.h>
#include <stddef.h>
#include <sys/types.h>

struct perf_counts_values;
struct perf_mmap;

/* perf_event_open(), with close-on-exec. Gives the descriptor, or minus the errno. */
int kernel_event_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int group_fd);

/* One event's descriptors: a row for each CPU, a column for each thread. */
struct matrix;

struct matrix *matrix_create(size_t rows);
/* Closes every descriptor. */
void matrix_destroy(struct matrix *matrix);
/* New columns are empty. */
void matrix_widen(struct matrix *matrix, size_t columns);
/* Takes over the descriptor, which is of `attr`, in a group of `members`. */
void matrix_put(struct matrix *matrix, size_t row, size_t column, int fd,
		const struct perf_event_attr *attr, unsigned int members);
/* -1 for an empty cell. */
int matrix_fd(const struct matrix *matrix, size_t row, size_t column);
void matrix_close_column(struct matrix *matrix, size_t column);
/* The number of descriptors in it. */
size_t matrix_population(const struct matrix *matrix);
bool matrix_read(struct matrix *matrix, size_t row, size_t column, struct perf_counts_values *ret);

/* Maps `size` bytes of data and the page before them. null, with errno set, on failure. */
struct perf_mmap *kernel_ring_map(int fd, int cpu, size_t size, struct perf_event_mmap_page **page);
void kernel_ring_unmap(struct perf_mmap *map);
/* The number of unread bytes, and where in the data they start. */
size_t kernel_ring_unread(struct perf_mmap *map, size_t *offset);
void kernel_ring_consume(struct perf_mmap *map, size_t size);
