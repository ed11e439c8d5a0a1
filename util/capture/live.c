#include "util/capture/live.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/eventfd.h>

#include "util/base/workers.h"

enum {
	/* With the rings, this is what can wait while the reader loads a large binary. */
	PIPE_BYTES = 1 << 20,
};

static void *record(void *argument)
{
	struct live_recording *live = argument;
	struct record_result result;
	live->error = record_run(live->options, &live->job, &result);
	return nullptr;
}

struct error *live_recording_start(struct live_recording *live, struct record_options *options,
				   int *ret)
{
	AUTO_CLOSE int stop = eventfd(0, EFD_CLOEXEC);
	int ends[2];
	if (stop < 0 || pipe2(ends, O_CLOEXEC))
		return error_errno(errno, "cannot make a pipe for the samples");
	fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
	*live = (struct live_recording){ options,
					 { .live = true, .output_fd = ends[1], .stop_fd = stop } };
	int code = thread_start_without_signals(&live->thread, record, live);
	if (code) {
		close(ends[0]);
		close(ends[1]);
		return error_errno(code, "cannot start the recorder's thread");
	}
	stop = -1;
	*ret = ends[0];
	return nullptr;
}

struct error *live_recording_stop(struct live_recording *live)
{
	eventfd_write(live->job.stop_fd, 1);
	pthread_join(live->thread, nullptr);
	close(live->job.stop_fd);
	return live->error;
}
