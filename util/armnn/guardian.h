/*
 * Arm NN aborts its application when the socket closes. So a small process holds a copy of every
 * connection. When the receiver is gone, however that came about, it tells each client to stop,
 * discards what they still send, and ends with the last of them.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"

/* Gives a descriptor for the calls below. Closing it hands the connections over. */
struct error *guardian_start(int *ret);

/* Gives it a copy of a new connection. It lets go of that when the client does. */
void guardian_hold(int guardian, uint32_t connection, int fd);
/* What to send to that client on taking over. */
void guardian_set_farewell(int guardian, uint32_t connection, const struct text *packets);
