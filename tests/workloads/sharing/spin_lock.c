/* A spin lock, and what it guards. */
/* Expect: true-sharing locked */
#include "pair.h"

struct guarded {
	_Atomic int locked;
	long value;
};

static void add(struct guarded *guarded)
{
	while (RUNNING) {
		while (atomic_exchange(&guarded->locked, 1))
			while (guarded->locked)
				;
		guarded->value++;
		atomic_store_explicit(&guarded->locked, 0, memory_order_release);
	}
}

int main(int argc, char **argv)
{
	struct guarded *guarded = NEW_ALIGNED(struct guarded);
	RUN_PAIR(argv, add, guarded, add, guarded);
}
