/* Timeline messages, read by the client's own directory, and kept as the graph that they declare.
 */
#pragma once

#include "util/armnn/packet.h"
#include "util/base/strtab.h"

enum armnn_message {
	MESSAGE_LABEL,
	MESSAGE_ENTITY,
	MESSAGE_EVENT_CLASS,
	MESSAGE_RELATIONSHIP,
	MESSAGE_EVENT,
	MESSAGE_OTHER,
};

enum armnn_link_kind {
	LINK_RETENTION,
	LINK_EXECUTION,
	LINK_DATA,
	LINK_LABEL,
};

/* Whatever has a GUID. Nodes are named by their index, and can be linked before they are declared.
 */
struct armnn_node {
	const char *text; /* of a label */
	uint64_t time;	  /* of an event, with `tid` */
	uint32_t tid;
	uint32_t name; /* of an event class: a label, plus 1 */
	bool is_event;
};

struct armnn_link {
	enum armnn_link_kind kind;
	uint32_t head, tail, attribute;
};

struct armnn_messages {
	VEC(struct armnn_node) nodes;
	VEC(struct armnn_link) links;
	uint64_t counts[MESSAGE_OTHER + 1];
	uint64_t latest; /* time of any event */
	bool outdated;	 /* its links have no attributes, or its thread ids are not the kernel's */

	uint8_t pointer_size, thread_id_size;
	struct keymap declarations; /* from an id to its message, and its types in `strings` */
	struct keymap guids;
	struct strtab strings;
};

#define ARMNN_NO_MESSAGES                                                                          \
	((struct armnn_messages){ .declarations = KEYMAP(1, 2), .guids = KEYMAP(1, 0) })

/* Each gives false if the packet is malformed; what came before the fault is kept. */
bool armnn_messages_add_directory(struct armnn_messages *messages, struct cursor body);
bool armnn_messages_add(struct armnn_messages *messages, struct cursor body);
void armnn_messages_release(struct armnn_messages *messages);
