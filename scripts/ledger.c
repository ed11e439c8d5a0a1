/* The program of `make demo`: two threads keep separate totals in one struct, for 1.5 seconds. */
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct ledger {
	char owner[128];
	long opened;
	_Atomic long debits;
	_Atomic long credits;
};

alignas(128) static _Atomic int closing;

static void *debit(void *argument)
{
	struct ledger *ledger = argument;
	while (!closing)
		ledger->debits++;
	return NULL;
}

static void *credit(void *argument)
{
	struct ledger *ledger = argument;
	while (!closing)
		ledger->credits++;
	return NULL;
}

int main(void)
{
	struct ledger *ledger = memset(aligned_alloc(4096, 4096), 0, 4096);
	pthread_t debtor, creditor;
	if (pthread_create(&debtor, NULL, debit, ledger) ||
	    pthread_create(&creditor, NULL, credit, ledger))
		return 1;
	usleep(1500000);
	closing = 1;
	pthread_join(debtor, NULL);
	pthread_join(creditor, NULL);
	printf("%.1f million entries a second\n",
	       (double)(ledger->debits + ledger->credits) / 1.5e6);
	free(ledger);
}
