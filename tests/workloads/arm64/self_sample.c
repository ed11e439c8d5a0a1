/*
 * Linked into an arm64 program that runs under qemu-user, which has no perf events. A timer signal
 * takes the main thread's real registers and stack, and writes them to standard output as a piped
 * perf.data. With FRAME_POINTERS set, it walks the frame records as the kernel does instead.
 */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

enum {
	HEADER_ATTR = 64,
	HEADER_FEATURE = 80,
	FEATURE_ARCH = 6,
	FP = 29,
	REGS = 33,
	COPY = 32768
};

static const uint64_t task = 1ULL << 32 | 1;
static uint64_t record[8192], stack_end;
static size_t words = 1;
static int frame_pointers;

static void put(const void *bytes, size_t size)
{
	record[words + size / 8] = 0;
	memcpy(&record[words], bytes, size);
	words += (size + 7) / 8;
}

static void put_word(uint64_t word)
{
	record[words++] = word;
}

static void send(uint32_t type)
{
	record[0] = type | (uint64_t)PERF_RECORD_MISC_USER << 32 | (uint64_t)words * 8 << 48;
	if (write(STDOUT_FILENO, record, words * 8) < 0)
		_exit(1);
	words = 1;
}

static void send_mapping(uint64_t start, uint64_t end, uint64_t offset, const char *path)
{
	put((uint64_t[]){ task, start, end - start, offset }, 32);
	put(path, strlen(path) + 1);
	send(PERF_RECORD_MMAP);
}

/* qemu does not show which mappings are executable. */
static void send_mappings(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	for (char line[1024]; fgets(line, sizeof(line), maps);) {
		unsigned long start, end, offset;
		char path[1024] = "//anon";
		sscanf(line, "%lx-%lx %*s %lx %*s %*s %1023s", &start, &end, &offset, path);
		if (start <= (uintptr_t)line && (uintptr_t)line < end)
			stack_end = end;
		else
			send_mapping(start, end, offset, path);
	}
	fclose(maps);
}

void *__real_mmap(void *, size_t, int, int, int, off_t);

void *__wrap_mmap(void *hint, size_t size, int prot, int flags, int fd, off_t offset)
{
	void *start = __real_mmap(hint, size, prot, flags, fd, offset);
	sigset_t all, before;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	send_mapping((uintptr_t)start, (uintptr_t)start + size, 0, "//anon");
	sigprocmask(SIG_SETMASK, &before, NULL);
	return start;
}

static void put_chain(const mcontext_t *state)
{
	size_t count = words++;
	put_word(PERF_CONTEXT_USER);
	put_word(state->pc);
	for (uint64_t fp = state->regs[FP]; fp >= state->sp && fp < stack_end && words < 100;
	     fp = *(uint64_t *)fp)
		put_word(((uint64_t *)fp)[1]);
	record[count] = words - count - 1;
}

static void take_sample(int number, siginfo_t *info, void *context)
{
	const mcontext_t *state = &((ucontext_t *)context)->uc_mcontext;
	uint64_t size = stack_end - state->sp < COPY ? stack_end - state->sp : COPY;
	put((uint64_t[]){ state->pc, task }, 16);
	if (frame_pointers)
		put_chain(state);
	put_word(PERF_SAMPLE_REGS_ABI_64);
	put(state->regs, REGS * 8);
	if (!frame_pointers) {
		put_word(size);
		put((void *)state->sp, size);
		put_word(size);
	}
	send(PERF_RECORD_SAMPLE);
}

__attribute__((constructor)) static void start_sampling(void)
{
	frame_pointers = getenv("FRAME_POINTERS") != NULL;
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_REGS_USER |
			       (frame_pointers ? PERF_SAMPLE_CALLCHAIN : PERF_SAMPLE_STACK_USER),
		.sample_regs_user = (1ULL << REGS) - 1,
		.sample_stack_user = frame_pointers ? 0 : COPY,
	};
	if (write(STDOUT_FILENO, "PERFILE2\x10\0\0\0\0\0\0", 16) < 0)
		_exit(1);
	put(&attr, sizeof(attr));
	send(HEADER_ATTR);
	put_word(FEATURE_ARCH);
	put("\x0c\0\0\0aarch64\0\0\0\0", 16);
	send(HEADER_FEATURE);
	send_mappings();

	sigaction(SIGALRM,
		  &(struct sigaction){ .sa_sigaction = take_sample,
				       .sa_flags = SA_SIGINFO | SA_RESTART },
		  NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 1000 }, { 0, 1000 } }, NULL);
}
