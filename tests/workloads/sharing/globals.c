/* Neighbouring globals. */
/* Expect: false-sharing received sent */
#include "pair.h"

#define TOGETHER __attribute__((section(".together"), no_reorder))

TOGETHER alignas(64) char line_start;
TOGETHER _Atomic long sent;
TOGETHER _Atomic long received;

static void send_all(void *unused)
{
	while (RUNNING)
		sent++;
}

static void receive_all(void *unused)
{
	while (RUNNING)
		received++;
}

int main(int argc, char **argv)
{
	RUN_PAIR(argv, send_all, NULL, receive_all, NULL);
}
