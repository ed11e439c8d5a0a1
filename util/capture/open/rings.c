#include "util/capture/open/rings.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "util/capture/host/procfs.h"
#include "util/capture/open/libperf.h"

static struct error *add_member(const struct counters *counters, size_t event, size_t row,
				size_t column, struct ring *ring)
{
	const struct event_spec *spec = &counters->specs->at[event];
	struct ring_member member = {
		.fd = counters_fd(counters, event, row, column),
		.event = event,
		.tid = counters->threads.at[column].tid,
	};
	if (member.fd < 0)
		return nullptr;
	if (ioctl(member.fd, PERF_EVENT_IOC_ID, &member.id))
		return error_errno(errno, "cannot identify '%s'", spec->name);
	vec_push(&ring->members, member);
	if (spec->has_aux && !counters->specs->at[ring->members.at[0].event].has_aux) {
		*vec_last(&ring->members) = ring->members.at[0];
		ring->members.at[0] = member;
	}
	return nullptr;
}

/* Makes a ring of what is open in one row, from column `first` up to `end`. */
static struct error *gather(const struct counters *counters, size_t row, size_t first, size_t end,
			    ring_vec *rings)
{
	struct ring *ring = vec_push(
		rings, (struct ring){ .index = rings->len, .cpu = counters->cpus.at[row] });
	for (size_t column = first; column < end; column++)
		for (size_t event = 0; event < counters->specs->len; event++)
			TRY(add_member(counters, event, row, column, ring));
	if (ring->members.len)
		ring->tid = ring->members.at[0].tid;
	else
		rings->len--;
	return nullptr;
}

static void unmap_all(ring_vec *rings)
{
	vec_for_each(ring, rings)
		if (ring->map)
			kernel_ring_unmap(STEAL(ring->map));
}

/* Gives the errno, or 0. */
static int map_all(ring_vec *rings, size_t pages)
{
	vec_for_each(ring, rings) {
		ring->size = pages * getpagesize();
		ring->mapped_size = ring->size + getpagesize();
		ring->map =
			kernel_ring_map(ring->members.at[0].fd, ring->cpu, ring->size, &ring->page);
		if (!ring->map) {
			int code = errno;
			unmap_all(rings);
			return code;
		}
	}
	return 0;
}

static struct error *explain_unmapped(int code, size_t count, size_t pages)
{
	size_t kib = pages * getpagesize() / 1024;
	if (code != EPERM)
		return error_errno(code, "cannot map %zu rings of %zu KiB", count, kib);
	return error_format("cannot lock %zu rings of %zu KiB in memory; %sraise 'ulimit -l' or "
			    "kernel.perf_event_mlock_kb (now %ld), or stop your other recordings",
			    count, kib, pages > 1 ? "use a smaller -m, " : "",
			    procfs_kernel_setting("perf_event_mlock_kb", 0));
}

struct error *rings_map(const struct counters *counters, size_t pages, size_t least_pages,
			ring_vec *ret)
{
	size_t threads = counters->threads.len;
	for (size_t row = 0; row < counters->cpus.len; row++) {
		size_t width = counters->cpus.at[row] < 0 ? 1 : threads;
		for (size_t first = 0; first < threads; first += width)
			TRY(gather(counters, row, first, first + width, ret));
	}
	for (int code; (code = map_all(ret, pages)); pages /= 2)
		if ((code != EPERM && code != ENOMEM) || pages <= least_pages)
			return explain_unmapped(code, ret->len, pages);
	vec_for_each(ring, ret)
		vec_for_each(member, &ring->members)
			if (member != ring->members.at &&
			    ioctl(member->fd, PERF_EVENT_IOC_SET_OUTPUT, ring->members.at[0].fd))
				return error_errno(errno, "cannot join '%s' to its ring",
						   counters->specs->at[member->event].name);
	return nullptr;
}

void rings_unmap(ring_vec *rings)
{
	unmap_all(rings);
	vec_for_each(ring, rings)
		vec_release(&ring->members);
	vec_release(rings);
}

size_t ring_peek(struct ring *ring, struct iovec pieces[2])
{
	size_t offset, size = kernel_ring_unread(ring->map, &offset);
	uint8_t *data = (uint8_t *)ring->page + (ring->mapped_size - ring->size);
	size_t before_wrap = MIN(size, ring->size - offset);
	pieces[0] = (struct iovec){ data + offset, before_wrap };
	pieces[1] = (struct iovec){ data, size - before_wrap };
	return size;
}

void ring_consume(struct ring *ring, size_t size)
{
	kernel_ring_consume(ring->map, size);
}
