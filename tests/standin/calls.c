/* The system calls that the stand-in takes over, with the rules of the kernel's perf core. */
#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/standin/standin.h"

/* libc gives the parameters of these functions reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

#define EXPORTED __attribute__((visibility("default")))
#define NEXT(function) ((typeof(&(function)))dlsym(RTLD_NEXT, #function))

enum {
	MOST_FDS = 4096,
	MOST_RINGS = 1024,
	TICK_NS = 250000,
	/* perf_event_mlock_kb for each CPU, and then RLIMIT_MEMLOCK. */
	LOCKABLE_PER_CPU = 516 << 10,
	LOCKABLE_BESIDES = 64 << 10,
};

static struct {
	pthread_mutex_t lock;
	struct standin_event *_Atomic events[MOST_FDS]; /* by descriptor */
	struct standin_ring *rings[MOST_RINGS];
	_Atomic size_t locked; /* bytes */
} kernel = { PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP };

static void unlock(const int *unused)
{
	pthread_mutex_unlock(&kernel.lock);
}

#define LOCKED __attribute__((cleanup(unlock))) const int held = pthread_mutex_lock(&kernel.lock)

static struct standin_event *event_at(int fd)
{
	return fd >= 0 && fd < MOST_FDS ? kernel.events[fd] : nullptr;
}

struct standin_event *standin_event_by_id(uint64_t id)
{
	for (int fd = 0; fd < MOST_FDS; fd++)
		if (event_at(fd) && event_at(fd)->id == id)
			return event_at(fd);
	return nullptr;
}

static int refuse(int code)
{
	errno = code;
	return -1;
}

static bool in_use(const struct standin_event *wanted)
{
	for (int fd = 0; fd < MOST_FDS; fd++) {
		const struct standin_event *event = event_at(fd);
		if (event && event->attr.type == wanted->attr.type && event->pid == wanted->pid &&
		    (event->cpu == wanted->cpu || event->cpu < 0 || wanted->cpu < 0))
			return true;
	}
	return false;
}

static int check(const struct standin_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	if (!standin_privileged() &&
	    (!attr->exclude_kernel || event->pid < 0 || attr->sample_type & PERF_SAMPLE_PHYS_ADDR))
		return EACCES;
	if (!event->model)
		return 0;
	if (!standin_pmu_has_cpu(event->pmu, event->cpu))
		return ENOENT;
	return event->model->check(event) ?: event->model->exclusive && in_use(event) ? EBUSY : 0;
}

/* It keeps the fields of the trailer, since it also brings the event's side-band records. */
static struct perf_event_attr timer_behind(struct perf_event_attr attr)
{
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_CPU_CLOCK;
	attr.config1 = attr.config2 = attr.config3 = 0;
	attr.sample_period = attr.sample_period ? TICK_NS : 0;
	attr.freq = attr.precise_ip = attr.aux_watermark = 0;
	attr.sample_type &= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			    PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
	attr.sample_type |= PERF_SAMPLE_IP;
	attr.size = sizeof(attr);
	return attr;
}

static long open_event(const struct perf_event_attr *attr, pid_t pid, int cpu, int group,
		       long flags)
{
	LOCKED;
	struct standin_event event = { .pid = pid, .cpu = cpu, .leader = event_at(group) };
	memcpy(&event.attr, attr, MIN(attr->size ?: PERF_ATTR_SIZE_VER0, sizeof(*attr)));
	event.model = standin_find_pmu(attr->type, event.pmu, sizeof(event.pmu));
	int code = check(&event);
	if (event.model)
		standin_log("%s %s cpu=%d config=%#llx config1=%#llx config2=%llu period=%llu "
			    "precise=%d",
			    code ? strerrorname_np(code) : "open", event.pmu, cpu, attr->config,
			    attr->config1, event.attr.config2, attr->sample_period,
			    attr->precise_ip);
	if (code)
		return refuse(code);
	struct perf_event_attr timer = timer_behind(event.attr);
	int fd = (int)NEXT(syscall)(SYS_perf_event_open, event.model ? &timer : attr, pid, cpu,
				    group, flags);
	if (fd < 0)
		return fd;
	if (fd >= MOST_FDS)
		abort();
	NEXT(ioctl)(fd, PERF_EVENT_IOC_ID, &event.id);
	kernel.events[fd] = memcpy(malloc(sizeof(event)), &event, sizeof(event));
	return fd;
}

EXPORTED long syscall(long number, ...)
{
	va_list args;
	va_start(args, number);
	void *pointer = va_arg(args, void *);
	long rest[5];
	for (int i = 0; i < 5; i++)
		rest[i] = va_arg(args, long);
	va_end(args);
	if (number == SYS_perf_event_open)
		return open_event(pointer, (pid_t)rest[0], (int)rest[1], (int)rest[2], rest[3]);
	return NEXT(syscall)(number, pointer, rest[0], rest[1], rest[2], rest[3], rest[4]);
}

static bool may_lock(size_t size)
{
	size_t limit = LOCKABLE_PER_CPU * sysconf(_SC_NPROCESSORS_ONLN) + LOCKABLE_BESIDES;
	return standin_privileged() || kernel.locked + size <= limit;
}

static void *map_memory(size_t size)
{
	kernel.locked += size;
	return NEXT(mmap)(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			  0);
}

static void *map_ring(struct standin_event *event, size_t size, int prot, int flags, int fd)
{
	void *real = NEXT(mmap)(nullptr, size, prot, flags, fd, 0);
	if (real == MAP_FAILED)
		return real;
	struct standin_ring *ring = event->ring = malloc(sizeof(*ring));
	*ring = (struct standin_ring){ map_memory(size), real, size, *event };
	standin_ring_init(ring);
	size_t slot = 0;
	while (kernel.rings[slot])
		slot++;
	kernel.rings[slot] = ring;
	return ring->page;
}

static int check_aux(const struct standin_event *event, size_t size, int prot, uint64_t offset)
{
	const struct standin_ring *ring = event->ring;
	if (!ring || offset != ring->page->aux_offset || size != ring->page->aux_size ||
	    offset < ring->mapped_size || !powerof2(size) || ring->aux)
		return EINVAL;
	if (!event->model || !event->model->has_aux)
		return EOPNOTSUPP;
	if (!(prot & PROT_WRITE))
		standin_log("misuse: the AUX area is a snapshot");
	return size < 2 * (size_t)getpagesize() ? ENOMEM : 0;
}

EXPORTED void *mmap(void *address, size_t size, int prot, int flags, int fd, off_t offset)
{
	struct standin_event *event = event_at(fd);
	/* A copy is filled only on poll(), and the ring that reads perf's clock is never polled. */
	if (!event || (!event->model && event->attr.comm && !event->attr.mmap))
		return NEXT(mmap)(address, size, prot, flags, fd, offset);
	LOCKED;
	int code = !(flags & MAP_SHARED) ? EINVAL
		   : offset		 ? check_aux(event, size, prot, offset)
					 : 0;
	if (code || !may_lock(size)) {
		errno = code ?: EPERM;
		return MAP_FAILED;
	}
	if (!offset)
		return map_ring(event, size, prot, flags, fd);
	standin_log("aux %s cpu=%d size=%zu", event->pmu, event->cpu, size);
	event->ring->aux_size = size;
	return event->ring->aux = map_memory(size);
}

EXPORTED void *mmap64(void *, size_t, int, int, int, off64_t) __attribute__((alias("mmap")));

static void forget_ring(struct standin_ring *ring)
{
	for (int fd = 0; fd < MOST_FDS; fd++)
		if (event_at(fd) && event_at(fd)->ring == ring)
			event_at(fd)->ring = nullptr;
	NEXT(munmap)(ring->real, ring->mapped_size);
	free(ring->model_state);
	free(ring);
}

static void forget_mapping(const void *address, size_t size)
{
	LOCKED;
	for (struct standin_ring **ring = kernel.rings; ring < kernel.rings + MOST_RINGS; ring++) {
		if (*ring && (*ring)->aux == address) {
			if ((*ring)->page->aux_head != (*ring)->page->aux_tail)
				standin_log("misuse: the AUX area was not drained at the end");
			kernel.locked -= size;
			(*ring)->aux = nullptr;
		} else if (*ring && (*ring)->page == address) {
			kernel.locked -= size;
			forget_ring(*ring);
			*ring = nullptr;
		}
	}
}

EXPORTED int munmap(void *address, size_t size)
{
	if (kernel.locked)
		forget_mapping(address, size);
	return NEXT(munmap)(address, size);
}

static bool writes_aux(const struct standin_event *event)
{
	return event->model && event->model->has_aux;
}

static int control(int fd, struct standin_event *event, unsigned long request, long argument)
{
	LOCKED;
	const struct standin_event *owner =
		request == PERF_EVENT_IOC_SET_OUTPUT ? event_at((int)argument) : nullptr;
	if (owner && writes_aux(owner) && writes_aux(event) && owner->attr.type != event->attr.type)
		return refuse(EINVAL);
	int result = NEXT(ioctl)(fd, request, argument);
	if (result)
		return result;
	if (owner)
		event->ring = owner->ring;
	if (request == PERF_EVENT_IOC_ENABLE && event->halted) {
		standin_log("revived %s", event->pmu);
		event->halted = false;
	}
	if (request == PERF_EVENT_IOC_DISABLE && event->ring) {
		standin_ring_pump(event->ring);
		if (event->model && event->model->stop)
			event->model->stop(event);
	}
	return 0;
}

EXPORTED int ioctl(int fd, unsigned long request, ...)
{
	va_list args;
	va_start(args, request);
	long argument = va_arg(args, long);
	va_end(args);
	struct standin_event *event = event_at(fd);
	return event ? control(fd, event, request, argument) : NEXT(ioctl)(fd, request, argument);
}

EXPORTED int close(int fd)
{
	if (event_at(fd)) {
		LOCKED;
		free(kernel.events[fd]);
		kernel.events[fd] = nullptr;
	}
	return NEXT(close)(fd);
}

static int pumped(int result)
{
	int code = errno;
	if (kernel.locked) {
		LOCKED;
		for (size_t i = 0; i < MOST_RINGS; i++)
			if (kernel.rings[i])
				standin_ring_pump(kernel.rings[i]);
	}
	errno = code;
	return result;
}

EXPORTED int poll(struct pollfd *fds, nfds_t count, int timeout)
{
	return pumped(NEXT(poll)(fds, count, timeout));
}

EXPORTED int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
		   const sigset_t *signals)
{
	return pumped(NEXT(ppoll)(fds, count, timeout, signals));
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
