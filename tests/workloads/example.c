/* What the manual's examples profile: two threads that count in neighbouring fields, briefly. */
#include <pthread.h>
#include <stdatomic.h>

static struct tally {
	_Atomic long left, right;
} tally;

static void *count_right(void *unused)
{
	for (int i = 0; i < 5000000; i++)
		tally.right++;
	return unused;
}

int main(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, count_right, NULL);
	for (int i = 0; i < 5000000; i++)
		tally.left++;
	return pthread_join(thread, NULL);
}
