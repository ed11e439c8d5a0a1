#include "util/capture/open/libperf.h"

#include <errno.h>
#include <internal/evsel.h>
#include <internal/mmap.h>
#include <internal/xyarray.h>
#include <perf/core.h>
#include <perf/evsel.h>
#include <perf/mmap.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/base/alloc.h"

struct matrix {
	struct perf_evsel *evsel;
	size_t rows, columns;
	size_t population;
};

int kernel_event_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int group_fd)
{
	/* The kernel writes to an attr that is too large for it. */
	struct perf_event_attr copy = *attr;
	copy.size = sizeof(copy);
	long fd = syscall(SYS_perf_event_open, &copy, tid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : (int)fd;
}

static int *cell(struct xyarray *fds, size_t row, size_t column)
{
	return xyarray__entry(fds, row, column);
}

struct matrix *matrix_create(size_t rows)
{
	struct matrix *matrix = xcalloc(1, sizeof(*matrix));
	matrix->evsel = perf_evsel__new(&(struct perf_event_attr){});
	matrix->rows = rows;
	if (!matrix->evsel || perf_evsel__alloc_fd(matrix->evsel, (int)rows, 0))
		out_of_memory();
	return matrix;
}

void matrix_destroy(struct matrix *matrix)
{
	perf_evsel__close(matrix->evsel);
	perf_evsel__delete(matrix->evsel);
	free(matrix);
}

void matrix_widen(struct matrix *matrix, size_t columns)
{
	struct xyarray *old = matrix->evsel->fd;
	if (perf_evsel__alloc_fd(matrix->evsel, (int)matrix->rows, (int)columns))
		out_of_memory();
	for (size_t row = 0; row < matrix->rows; row++)
		for (size_t column = 0; column < matrix->columns; column++)
			*cell(matrix->evsel->fd, row, column) = *cell(old, row, column);
	xyarray__delete(old);
	matrix->columns = columns;
}

void matrix_put(struct matrix *matrix, size_t row, size_t column, int fd,
		const struct perf_event_attr *attr, unsigned int members)
{
	*cell(matrix->evsel->fd, row, column) = fd;
	matrix->evsel->attr = *attr;
	matrix->evsel->nr_members = (int)members;
	matrix->population++;
}

int matrix_fd(const struct matrix *matrix, size_t row, size_t column)
{
	const int *fd = cell(matrix->evsel->fd, row, column);
	return fd ? *fd : -1;
}

void matrix_close_column(struct matrix *matrix, size_t column)
{
	for (size_t row = 0; row < matrix->rows; row++) {
		int *fd = cell(matrix->evsel->fd, row, column);
		if (*fd < 0)
			continue;
		close(*fd);
		*fd = -1;
		matrix->population--;
	}
}

size_t matrix_population(const struct matrix *matrix)
{
	return matrix->population;
}

bool matrix_read(struct matrix *matrix, size_t row, size_t column, struct perf_counts_values *ret)
{
	return !perf_evsel__read(matrix->evsel, (int)row, (int)column, ret);
}

struct perf_mmap *kernel_ring_map(int fd, int cpu, size_t size, struct perf_event_mmap_page **page)
{
	libperf_init(nullptr); /* it learns the page size */
	struct perf_mmap *map = xcalloc(1, sizeof(*map));
	struct perf_mmap_param shape = { .prot = PROT_READ | PROT_WRITE, .mask = (int)(size - 1) };
	perf_mmap__init(map, nullptr, false, nullptr);
	if (perf_mmap__mmap(map, &shape, fd, (struct perf_cpu){ .cpu = cpu })) {
		free(map);
		return nullptr;
	}
	*page = map->base;
	return map;
}

void kernel_ring_unmap(struct perf_mmap *map)
{
	perf_mmap__munmap(map);
	free(map);
}

size_t kernel_ring_unread(struct perf_mmap *map, size_t *offset)
{
	*offset = map->prev & map->mask;
	return perf_mmap__read_head(map) - map->prev;
}

void kernel_ring_consume(struct perf_mmap *map, size_t size)
{
	map->prev += size;
	perf_mmap__consume(map);
}
