/* A recording that runs on a thread of its own, into a pipe. */
#pragma once

#include <pthread.h>

#include "util/capture/record.h"

/* It must stay where it is until it is stopped. */
struct live_recording {
	struct record_options *options;
	struct record_job job;
	pthread_t thread;
	struct error *error;
};

/* Gives the pipe's reading end. If the recording cannot start, that is empty. */
struct error *live_recording_start(struct live_recording *live, struct record_options *options,
				   int *ret);
/* Close the pipe first. Gives the error that ended the recording, if one did. */
struct error *live_recording_stop(struct live_recording *live);
