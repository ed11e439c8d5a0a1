/* Writes the packets of a made-up Arm NN client, with one network whose layers form a chain. */
#pragma once

#include "util/armnn/metadata.h"
#include "util/armnn/packet.h"

struct made_up_client {
	struct armnn_writer writer;
	uint64_t next_guid;
	uint64_t network;
	uint64_t layers[4], workloads[4];
	size_t layer_count;
};

/* With the 13-entry table; `major` is the version of every packet. */
void client_greet(struct made_up_client *client, uint32_t pid, const char *process, uint32_t major);
/* One counter of changes, "Inferences run", with uid 4. */
void client_list_counters(struct made_up_client *client, bool old_form);
void client_capture(struct made_up_client *client, enum armnn_kind kind, uint64_t time,
		    uint32_t value);
/* The timeline directory, and the well-known labels. */
void client_start_timeline(struct made_up_client *client);
/* `names` ends with null. A replay gives every workload to every layer, as Arm NN's does. */
void client_describe_network(struct made_up_client *client, const char *const *names, bool replay);
/* Layer i runs from times[i] to times[i + 1]. */
void client_infer(struct made_up_client *client, uint32_t tid, const uint64_t *times);
