#include "util/armnn/messages.h"

enum {
	MOST_ARGUMENTS = 5,
};

static const struct {
	const char *name, *types;
} known[MESSAGE_OTHER] = {
	[MESSAGE_LABEL] = { "declareLabel", "ps" },
	[MESSAGE_ENTITY] = { "declareEntity", "p" },
	[MESSAGE_EVENT_CLASS] = { "declareEventClass", "pp" },
	[MESSAGE_RELATIONSHIP] = { "declareRelationship", "Ipppp" },
	[MESSAGE_EVENT] = { "declareEvent", "@tp" },
};

static uint32_t intern(struct armnn_messages *messages, struct cursor string)
{
	AUTO_TEXT struct text text = {};
	text_add(&text, string.at, string.left);
	return strtab_add(&messages->strings, text_string(&text));
}

static enum armnn_message recognise(struct armnn_messages *messages, uint32_t name, uint32_t types)
{
	for (enum armnn_message message = 0; message < MESSAGE_OTHER; message++) {
		if (strcmp(strtab_string(&messages->strings, name), known[message].name) != 0)
			continue;
		if (!strcmp(strtab_string(&messages->strings, types), known[message].types))
			return message;
		messages->outdated = true;
	}
	return MESSAGE_OTHER;
}

static bool is_word_size(uint8_t size)
{
	return size == 4 || size == 8;
}

bool armnn_messages_add_directory(struct armnn_messages *messages, struct cursor body)
{
	cursor_u8(&body);
	uint8_t pointer_size = cursor_u8(&body), thread_id_size = cursor_u8(&body);
	if (!is_word_size(pointer_size) || !is_word_size(thread_id_size))
		return false;
	messages->pointer_size = pointer_size;
	messages->thread_id_size = thread_id_size;
	for (uint32_t left = cursor_u32(&body); left && !body.overrun; left--) {
		uint32_t id = cursor_u32(&body), name = intern(messages, armnn_get_string(&body));
		armnn_get_string(&body);
		uint32_t types = intern(messages, armnn_get_string(&body));
		armnn_get_string(&body);
		if (body.overrun)
			break;
		uint64_t *declaration = keymap_at(&messages->declarations, KEY(id));
		declaration[0] = recognise(messages, name, types);
		declaration[1] = types;
	}
	return !body.overrun;
}

/* False for a type whose size is not known. */
static bool read_argument(struct armnn_messages *messages, char type, struct cursor *body,
			  uint64_t *ret)
{
	switch (type) {
	case 's':
		*ret = intern(messages, armnn_get_string(body));
		break;
	case 'p':
		*ret = armnn_get(body, messages->pointer_size);
		break;
	case 't':
		*ret = armnn_get(body, messages->thread_id_size);
		break;
	case 'i':
	case 'I':
		*ret = cursor_u32(body);
		break;
	case '@':
	case 'l':
	case 'L':
	case 'F':
		*ret = cursor_u64(body);
		break;
	default:
		return false;
	}
	return !body->overrun;
}

static uint32_t node_of(struct armnn_messages *messages, uint64_t guid)
{
	uint32_t id = keymap_add_sized(&messages->guids, &guid, 1);
	vec_resize(&messages->nodes, messages->guids.len);
	return id;
}

static void declare(struct armnn_messages *messages, enum armnn_message message,
		    const uint64_t *arguments)
{
	messages->counts[message]++;
	if (message == MESSAGE_LABEL) {
		uint32_t label = node_of(messages, arguments[0]);
		messages->nodes.at[label].text = strtab_string(&messages->strings, arguments[1]);
	} else if (message == MESSAGE_EVENT_CLASS) {
		uint32_t class = node_of(messages, arguments[0]),
			 name = node_of(messages, arguments[1]);
		messages->nodes.at[class].name = name + 1;
	} else if (message == MESSAGE_RELATIONSHIP) {
		struct armnn_link link = { arguments[0], node_of(messages, arguments[2]) };
		link.tail = node_of(messages, arguments[3]);
		link.attribute = node_of(messages, arguments[4]);
		vec_push(&messages->links, link);
	} else if (message == MESSAGE_EVENT) {
		uint32_t event = node_of(messages, arguments[2]);
		messages->nodes.at[event] = (struct armnn_node){ .time = arguments[0],
								 .tid = arguments[1],
								 .is_event = true };
		messages->latest = MAX(messages->latest, arguments[0]);
		messages->outdated |= arguments[1] > INT32_MAX;
	}
}

bool armnn_messages_add(struct armnn_messages *messages, struct cursor body)
{
	while (body.left) {
		/* A message has no length, so nothing after one that is not understood can be
		 * found. */
		uint32_t id = keymap_find(&messages->declarations, KEY(cursor_u32(&body)));
		if (id == KEYMAP_ABSENT || body.overrun)
			return false;
		const uint64_t *declaration = keymap_value(&messages->declarations, id);
		const char *types = strtab_string(&messages->strings, declaration[1]);
		uint64_t arguments[MOST_ARGUMENTS] = {};
		for (size_t i = 0; types[i]; i++)
			if (!read_argument(messages, types[i], &body,
					   &arguments[i % MOST_ARGUMENTS]))
				return false;
		declare(messages, declaration[0], arguments);
	}
	return true;
}

void armnn_messages_release(struct armnn_messages *messages)
{
	vec_release(&messages->nodes);
	vec_release(&messages->links);
	keymap_release(&messages->declarations);
	keymap_release(&messages->guids);
	strtab_release(&messages->strings);
}
