/*
 * Turns SIGINT, SIGTERM and SIGHUP into a descriptor to poll, and SIGPIPE and SIGXFSZ into failed
 * writes. It blocks them, so begin before any thread is created.
 */
#pragma once

#include <signal.h>

#include "util/base/error.h"

/* All zeros can be ended. */
struct stop_signals {
	bool active;
	int fd;
	sigset_t original; /* the mask to give a child */
};

struct error *stop_signals_begin(struct stop_signals *ret);
/* Takes one signal that has arrived; 0 if none has. */
int stop_signals_take(const struct stop_signals *signals);
/* Discards the signals that are pending, and restores the mask. */
void stop_signals_end(struct stop_signals *signals);
