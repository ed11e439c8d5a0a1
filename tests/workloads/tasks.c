/*
 * Threads that live and die in the ways that trouble a recorder. A mode that is meant to be
 * attached to creates the file `ready` when it may be, and ends by itself after a minute.
 *
 *	spin MS [THREADS]  each thread uses this much CPU time
 *	work ROUNDS        does a fixed amount of work, and prints the seconds that it took
 *	touch PAGES [THREADS]  each thread takes this many page faults in touch_pages()
 *	crowd THREADS      one thread spins, and these sleep
 *	orphan             one thread spins, and the main thread has exited
 *	churn PAGES        threads start and exit until SIGUSR1; then the number of those alive is
 *	                   printed, and each takes this many page faults
 *	forks PAGES        forks until SIGUSR1; then each child takes this many page faults
 *	jit                spins in generated code, named in /tmp/perf-PID.map
 */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	LIFETIME_S = 60,
	STACK_BYTES = 256 << 10,
	SLEEPERS = 200,
	MOST_CHILDREN = 1000,
	WAITERS_PER_SPAWNER = 128,
};

static void check(bool good, const char *what)
{
	if (good)
		return;
	perror(what);
	exit(1);
}

static pthread_t start(void *(*run)(void *), void *argument)
{
	pthread_attr_t attr;
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_BYTES);
	pthread_t thread;
	check(!pthread_create(&thread, &attr, run, argument), "pthread_create");
	pthread_attr_destroy(&attr);
	return thread;
}

static void announce(void)
{
	check(!close(creat("ready", 0644)), "ready");
}

static long cpu_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static __attribute__((noipa)) void *spin(void *ms)
{
	while (!ms || cpu_ms() < *(long *)ms)
		for (volatile int i = 0; i < 200000; i++)
			continue;
	return NULL;
}

static void work(long rounds)
{
	struct timespec from, to;
	clock_gettime(CLOCK_MONOTONIC, &from);
	unsigned long state = 1;
	for (long i = 0; i < rounds * 200000; i++) {
		state = state * 6364136223846793005 + 1;
		__asm__ volatile("" : "+r"(state));
	}
	clock_gettime(CLOCK_MONOTONIC, &to);
	printf("%.4f\n",
	       (double)(to.tv_sec - from.tv_sec) + (double)(to.tv_nsec - from.tv_nsec) / 1e9);
}

static __attribute__((noipa)) void *touch_pages(void *count)
{
	long size = *(long *)count * getpagesize(), step = getpagesize();
	volatile char *pages =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	check(pages != MAP_FAILED, "mmap");
	madvise((void *)pages, size, MADV_NOHUGEPAGE);
	for (long at = 0; at < size; at += step)
		pages[at] = 1;
	return NULL;
}

static void *sleep_on(void *unused)
{
	pause();
	return NULL;
}

static void run_all(void *(*run)(void *), long amount, long count)
{
	pthread_t *threads = calloc(count, sizeof(*threads));
	for (long i = 0; i < count; i++)
		threads[i] = start(run, &amount);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	free(threads);
}

struct waiter {
	pthread_t thread;
	sem_t woken;
	long pages; /* set before it is woken */
};

struct spawner {
	atomic_bool *stop;
	long started;
	struct waiter waiters[WAITERS_PER_SPAWNER];
};

static void *wait_and_touch(void *argument)
{
	struct waiter *waiter = argument;
	sem_wait(&waiter->woken);
	return waiter->pages ? touch_pages(&waiter->pages) : NULL;
}

static void end_waiter(struct waiter *waiter, long pages)
{
	waiter->pages = pages;
	sem_post(&waiter->woken);
	pthread_join(waiter->thread, NULL);
}

/* Each new waiter takes the place of the oldest. */
static void *spawn(void *argument)
{
	struct spawner *spawner = argument;
	for (; !*spawner->stop; spawner->started++) {
		struct waiter *waiter = &spawner->waiters[spawner->started % WAITERS_PER_SPAWNER];
		if (spawner->started >= WAITERS_PER_SPAWNER)
			end_waiter(waiter, 0);
		sem_init(&waiter->woken, 0, 0);
		waiter->thread = start(wait_and_touch, waiter);
		usleep(1000);
	}
	return NULL;
}

static sigset_t block_go(void)
{
	sigset_t go;
	sigemptyset(&go);
	sigaddset(&go, SIGUSR1);
	sigprocmask(SIG_BLOCK, &go, NULL);
	return go;
}

/* A recorder opens one spawner before the sleepers, and the other only after them. */
static void churn(long pages)
{
	sigset_t go = block_go();
	atomic_bool stop = false;
	struct spawner spawners[2] = { { &stop }, { &stop } };
	pthread_t early = start(spawn, &spawners[0]);
	for (int i = 0; i < SLEEPERS; i++)
		start(sleep_on, NULL);
	pthread_t late = start(spawn, &spawners[1]);
	usleep(WAITERS_PER_SPAWNER * 1200);
	announce();
	sigwaitinfo(&go, NULL);
	stop = true;
	pthread_join(early, NULL);
	pthread_join(late, NULL);
	long alive = 0;
	for (int side = 0; side < 2; side++)
		for (long i = 0; i < WAITERS_PER_SPAWNER && i < spawners[side].started;
		     i++, alive++)
			end_waiter(&spawners[side].waiters[i], pages);
	printf("%ld\n", alive);
}

/* The children wait for the end of a pipe. */
static void forks(long pages)
{
	sigset_t go = block_go();
	int gate[2];
	check(!pipe(gate), "pipe");
	announce();
	for (int i = 0; sigtimedwait(&go, NULL, &(struct timespec){ .tv_nsec = 1000000 }) < 0;
	     i++) {
		if (i >= MOST_CHILDREN || fork())
			continue;
		close(gate[1]);
		if (!read(gate[0], &(char){ 0 }, 1))
			touch_pages(&pages);
		_exit(0);
	}
	close(gate[1]);
	while (wait(NULL) > 0)
		continue;
}

static void jit(void)
{
#ifdef __aarch64__
	static const unsigned int forever[] = { 0x14000000 }; /* b . */
#else
	static const unsigned char forever[] = { 0xeb, 0xfe }; /* jmp . */
#endif
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	check(code != MAP_FAILED, "mmap");
	memcpy(code, forever, sizeof(forever));
	__builtin___clear_cache(code, code + sizeof(forever));
	char path[64];
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	FILE *map = fopen(path, "w");
	check(map, path);
	fprintf(map, "%lx %zx generated_loop\n", (unsigned long)code, sizeof(forever));
	fclose(map);
	start((void *(*)(void *))code, NULL);
	while (clock() < CLOCKS_PER_SEC / 3)
		usleep(10000);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	long amount = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	long threads = argc > 3 ? strtol(argv[3], NULL, 10) : 1;
	alarm(LIFETIME_S);
	if (!strcmp(mode, "spin")) {
		run_all(spin, amount, threads);
	} else if (!strcmp(mode, "work")) {
		work(amount);
	} else if (!strcmp(mode, "touch")) {
		run_all(touch_pages, amount, threads);
	} else if (!strcmp(mode, "crowd")) {
		while (amount--)
			start(sleep_on, NULL);
		announce();
		spin(NULL);
	} else if (!strcmp(mode, "orphan")) {
		start(spin, NULL);
		announce();
		pthread_exit(NULL);
	} else if (!strcmp(mode, "churn")) {
		churn(amount);
	} else if (!strcmp(mode, "forks")) {
		forks(amount);
	} else if (!strcmp(mode, "jit")) {
		jit();
	} else {
		return 2;
	}
	return 0;
}
