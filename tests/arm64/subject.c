/*
 * usage: subject calls|fields
 * What the arm64 guest profiles. It runs until it is killed.
 */
#include <pthread.h>
#include <string.h>

#define KEPT __attribute__((noipa))

struct ledger {
	char history[136];
	volatile long debits, credits;
} __attribute__((aligned(64)));

KEPT static long leaf(long value)
{
	for (int i = 0; i < 20000; i++)
		value = value * 31 + (value >> 7);
	return value;
}

KEPT static long middle(long value)
{
	return leaf(value) + 1;
}

KEPT static long outer(long value)
{
	return middle(value) + 1;
}

KEPT static void *work(void *unused)
{
	while (outer(1))
		;
	return unused;
}

/* An emulator has no cache misses, so the loop is nearly all loads. */
KEPT static void audit(const struct ledger *book)
{
#pragma GCC unroll 32
	for (int i = 0; i < 32000; i++) {
		(void)book->debits;
		(void)book->credits;
	}
}

int main(int argc, char **argv)
{
	static struct ledger book;
	while (argc > 1 && !strcmp(argv[1], "fields"))
		audit(&book);
	pthread_t thread;
	pthread_create(&thread, NULL, work, NULL);
	work(NULL);
	return pthread_join(thread, NULL);
}
