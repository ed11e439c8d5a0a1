/* Objects side by side in an array on the heap. */
/* Expect: false-sharing done */
#include "pair.h"

class Worker
{
      public:
	static void run(Worker *self)
	{
		while (RUNNING)
			self->done = self->done + 1;
	}

      private:
	volatile long done;
};

int main(int argc, char **argv)
{
	Worker *workers = new Worker[2]();
	RUN_PAIR(argv, Worker::run, &workers[0], Worker::run, &workers[1]);
}
