/* Where a recording goes: a stream, or a private file that takes its name only on request. */
#pragma once

#include <pthread.h>

#include "util/base/error.h"

struct output {
	int fd;
	bool stream;
	char *path;
	char *draft;   /* the file's name until it is published, then null */
	bool nameless; /* it does not have that name yet */

	int discarded; /* the replaced PATH.old, which `discarder` closes */
	bool discarding;
	pthread_t discarder;
};

/* If `path` is null, takes over the stream `fd`. Close the output even if this fails. */
struct error *output_open(struct output *output, const char *path, int fd);
/* Moves the previous file to PATH.old, and this one to PATH. */
struct error *output_publish(struct output *output);
/* Moves this file to PATH, and does not keep the previous one. */
struct error *output_replace(struct output *output);
void output_close(struct output *output);
