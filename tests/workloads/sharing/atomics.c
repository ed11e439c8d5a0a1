/* Two threads on neighbouring atomics. */
/* Expect: false-sharing credits debits */
#include "pair.h"

struct ledger {
	char owner[136];
	_Atomic long debits;
	_Atomic long credits;
};

static void debit(struct ledger *ledger)
{
	while (RUNNING)
		ledger->debits++;
}

static void credit(struct ledger *ledger)
{
	while (RUNNING)
		ledger->credits++;
}

int main(int argc, char **argv)
{
	struct ledger *ledger = NEW_ALIGNED(struct ledger);
	RUN_PAIR(argv, debit, ledger, credit, ledger);
}
