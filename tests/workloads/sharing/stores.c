/* Both threads only store, and a store does not stall. */
/* Expect: false-sharing left right */
#include "pair.h"

struct marks {
	volatile long left;
	volatile long right;
};

static void mark_left(struct marks *marks)
{
	for (long i = 0; RUNNING; i++)
		marks->left = i;
}

static void mark_right(struct marks *marks)
{
	for (long i = 0; RUNNING; i++)
		marks->right = i;
}

int main(int argc, char **argv)
{
	struct marks *marks = NEW_ALIGNED(struct marks);
	RUN_PAIR(argv, mark_left, marks, mark_right, marks);
}
