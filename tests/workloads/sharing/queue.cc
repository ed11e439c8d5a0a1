/* std::atomic members of a class template. */
/* Expect: false-sharing head tail */
#include "pair.h"

#include <atomic>

template <typename Index> struct Queue {
	std::atomic<Index> head{};
	std::atomic<Index> tail{};
};

static void push(Queue<long> *queue)
{
	while (RUNNING)
		queue->tail.fetch_add(1, std::memory_order_relaxed);
}

static void pop(Queue<long> *queue)
{
	while (RUNNING)
		queue->head.fetch_add(1, std::memory_order_relaxed);
}

int main(int argc, char **argv)
{
	auto *queue = NEW_ALIGNED(Queue<long>);
	RUN_PAIR(argv, push, queue, pop, queue);
}
