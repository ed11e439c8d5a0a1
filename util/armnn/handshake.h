/* The receiver's side of one connection: what to answer to what the client sends. */
#pragma once

#include "util/armnn/counters.h"

struct armnn_handshake {
	bool timeline; /* set by the caller */
	bool acknowledged;
	uint32_t client_pid; /* as it sees it */
	const char *refused; /* the packet that is too new; the client then runs unprofiled */
	unsigned int greetings;
	bool selected;
	struct armnn_framer framer;
};

/* Takes the client's bytes, and appends any replies. True if they hold the counter selection. */
bool armnn_handshake_reply(struct armnn_handshake *handshake, const void *bytes, size_t size,
			   struct text *replies);
/* A packet that the client ignores. It wakes the client's reader, which else delays its exit. */
void armnn_handshake_nudge(const struct armnn_handshake *handshake, struct text *replies);
/* The packets that make the client send no more. */
void armnn_handshake_stop(const struct armnn_handshake *handshake, struct text *replies);
void armnn_handshake_release(struct armnn_handshake *handshake);
