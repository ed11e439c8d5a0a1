/* Runs one recording, from opening the events to the last flush. */
#pragma once

#include "util/capture/record_options.h"

struct record_job {
	char *const *command; /* ends with null; null or empty if there is none */
	/*
	 * A live recording, which can run on any thread, leaves signals alone. It writes the pipe
	 * format to `output_fd` and always closes that, sends each pass over the rings at once, and
	 * stops when `stop_fd` polls readable or the pipe's reader goes away. Block or ignore
	 * SIGPIPE.
	 */
	bool live;
	int output_fd, stop_fd;
};

struct record_result {
	int status; /* the command's exit status; 0 if there was none, or perch ended it */
	uint64_t samples;
};

/*
 * Edits options->events to what was recorded. Unless the job is live, prints the closing line
 * if not options->quiet, and must be called on the only thread of the process.
 */
struct error *record_run(struct record_options *options, const struct record_job *job,
			 struct record_result *ret);
