#include "util/capture/stacks/unwind_queue.h"

#include <signal.h>
#include <sys/mman.h>

#include "util/base/workers.h"
#include "util/capture/stacks/live_unwinder.h"

enum {
	LEAST_CAPACITY = 64 << 20,
};

typedef VEC(struct text) round_vec;

struct unwind_queue {
	struct recorder *recorder;
	struct live_unwinder *unwinder;
	size_t capacity;
	pthread_t thread;
	struct sigaction old_bus_error;
	atomic_size_t bytes; /* pushed, and not yet written */

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	round_vec rounds;
	bool closed;
};

/* Waits for rounds, and takes them all. None means the end. */
static round_vec take_rounds(struct unwind_queue *queue)
{
	HOLD(&queue->lock);
	while (!queue->rounds.len && !queue->closed)
		pthread_cond_wait(&queue->changed, &queue->lock);
	round_vec rounds = queue->rounds;
	queue->rounds = (round_vec){};
	return rounds;
}

static void write_round(struct unwind_queue *queue, struct text *round)
{
	AUTO_TEXT struct text out = {};
	uint64_t dropped = live_unwinder_convert(queue->unwinder, round, &out);
	if (out.len)
		recorder_write(queue->recorder, out.at, out.len);
	if (dropped)
		recorder_add_lost(queue->recorder, dropped);
	recorder_end_round(queue->recorder);
	queue->bytes -= round->len;
	text_release(round);
}

static void *unwind_rounds(void *argument)
{
	struct unwind_queue *queue = argument;
	struct text held = {};
	for (round_vec rounds; (rounds = take_rounds(queue)).len; vec_release(&rounds)) {
		vec_for_each(round, &rounds) {
			live_unwinder_note(queue->unwinder, round);
			write_round(queue, &held);
			held = *round;
		}
	}
	if (held.len)
		write_round(queue, &held);
	return nullptr;
}

/*
 * A build can overwrite a binary whose last samples are still queued. That must not end the
 * recording: the pages that it lost read as zeros, which no table is made of.
 */
static void read_zeros(int number, siginfo_t *info, void *context)
{
	size_t page = getpagesize();
	char *start = (char *)info->si_addr - (uintptr_t)info->si_addr % page;
	if (info->si_code == BUS_ADRERR &&
	    mmap(start, page, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1,
		 0) != MAP_FAILED)
		return;
	signal(number, SIG_DFL);
	raise(number);
}

static void queue_free(struct unwind_queue *queue)
{
	live_unwinder_destroy(queue->unwinder);
	sigaction(SIGBUS, &queue->old_bus_error, nullptr);
	free(queue);
}

struct error *unwind_queue_start(struct recorder *recorder, const struct opened_events *events,
				 struct unwind_queue **ret)
{
	struct unwind_queue *queue = xmalloc(sizeof(*queue));
	*queue = (struct unwind_queue){
		.recorder = recorder,
		.unwinder = live_unwinder_create(events),
		.capacity =
			MAX(LEAST_CAPACITY, 2 * recorder->rings.len * recorder->rings.at[0].size),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	sigaction(SIGBUS, &(struct sigaction){ .sa_sigaction = read_zeros, .sa_flags = SA_SIGINFO },
		  &queue->old_bus_error);
	int code = thread_start_without_signals(&queue->thread, unwind_rounds, queue);
	if (code) {
		queue_free(queue);
		return error_errno(code, "cannot start a thread to unwind stacks");
	}
	*ret = queue;
	return nullptr;
}

static void close_queue(struct unwind_queue *queue)
{
	HOLD(&queue->lock);
	queue->closed = true;
	pthread_cond_signal(&queue->changed);
}

void unwind_queue_finish(struct unwind_queue *queue)
{
	close_queue(queue);
	pthread_join(queue->thread, nullptr);
	queue_free(queue);
}

size_t unwind_queue_room(struct unwind_queue *queue)
{
	size_t bytes = queue->bytes;
	return queue->capacity - MIN(bytes, queue->capacity);
}

void unwind_queue_push(struct unwind_queue *queue, struct text *round)
{
	queue->bytes += round->len;
	HOLD(&queue->lock);
	vec_push(&queue->rounds, *round);
	*round = (struct text){};
	pthread_cond_signal(&queue->changed);
}
