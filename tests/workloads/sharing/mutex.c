/* A pthread mutex, and what it guards. */
/* Expect: true-sharing lock */
#include "pair.h"

struct account {
	pthread_mutex_t lock;
	long balance;
};

static void deposit(struct account *account)
{
	while (RUNNING) {
		pthread_mutex_lock(&account->lock);
		account->balance++;
		pthread_mutex_unlock(&account->lock);
	}
}

int main(int argc, char **argv)
{
	struct account *account = NEW_ALIGNED(struct account);
	RUN_PAIR(argv, deposit, account, deposit, account);
}
