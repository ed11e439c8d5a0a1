/* Two small objects that malloc puts side by side. */
/* Expect: false-sharing uses */
#include "pair.h"

struct session {
	_Atomic long uses;
	long id;
};

static void use(struct session *session)
{
	while (RUNNING)
		session->uses++;
}

int main(int argc, char **argv)
{
	struct session *all[8];
	for (int i = 0; i < 8; i++)
		all[i] = aligned_alloc(alignof(struct session), sizeof(struct session));
	int i = 0;
	while (i < 6 && (long)all[i] / 64 != (long)all[i + 1] / 64)
		i++;
	RUN_PAIR(argv, use, all[i], use, all[i + 1]);
}
