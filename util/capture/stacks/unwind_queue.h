/*
 * Keeps unwinding off the thread that drains the rings. That thread only copies rounds into a
 * bounded queue; another unwinds each a round later, and writes it.
 */
#pragma once

#include "util/capture/recorder/recorder.h"
#include "util/capture/stacks/opened_events.h"

struct unwind_queue;

/* Both arguments must outlive the queue. */
struct error *unwind_queue_start(struct recorder *recorder, const struct opened_events *events,
				 struct unwind_queue **ret);
/* Writes what is left, and frees the queue. */
void unwind_queue_finish(struct unwind_queue *queue);

/* The bytes of samples that the next round may hold. */
size_t unwind_queue_room(struct unwind_queue *queue);
/* Takes over the round's bytes, and leaves it empty. */
void unwind_queue_push(struct unwind_queue *queue, struct text *round);
