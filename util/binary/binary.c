#include "util/binary/binary.h"

#include <sys/utsname.h>

#include "util/base/text.h"
#include "util/binary/identity.h"
#include "util/binary/internal.h"
#include "util/binary/part.h"

struct part_slot {
	const struct binary_part *part;
	struct part_slot *next, *made_before;
	struct once made;
	void *state;
};

struct error *binary_supply_open(const char *recording, struct binary_supply **ret)
{
	struct bundle *bundle = nullptr;
	if (recording)
		TRY(bundle_open(recording, &bundle));
	*ret = xcalloc(1, sizeof(**ret));
	(*ret)->bundle = bundle;
	return nullptr;
}

void binary_supply_close(struct binary_supply *supply)
{
	if (supply)
		bundle_drop(&supply->bundle);
	free(supply);
}

void binary_supply_expect_types(struct binary_supply *supply)
{
	supply->expects_types = true;
}

struct binary *binary_create(const struct binary_options *options,
			     const struct binary_origin *origin)
{
	struct binary *binary = xcalloc(1, sizeof(*binary));
	binary->options = options;
	binary->origin = *origin;
	const char **strings[] = { &binary->origin.path, &binary->origin.anchor,
				   &binary->origin.os_release, &binary->origin.hostname };
	binary->origin.path = origin->path ?: "";
	for (size_t i = 0; i < ARRAY_LEN(strings); i++)
		if (*strings[i])
			*strings[i] = arena_strdup(&binary->arena, *strings[i]);
	return binary;
}

void binary_destroy(struct binary *binary)
{
	if (!binary)
		return;
	for (struct part_slot *slot = binary->last_made; slot; slot = slot->made_before)
		if (slot->state)
			slot->part->destroy(slot->state);
	vec_release(&binary->jitdumps);
	vec_release(&binary->used_files);
	arena_release(&binary->arena);
	free(binary);
}

struct binary *binary_unload(struct binary *binary)
{
	struct binary *fresh = binary_create(binary->options, &binary->origin);
	vec_for_each(path, &binary->jitdumps)
		binary_add_jitdump(fresh, *path);
	binary_destroy(binary);
	return fresh;
}

const struct binary_origin *binary_origin(const struct binary *binary)
{
	return &binary->origin;
}

void binary_add_jitdump(struct binary *binary, const char *path)
{
	vec_for_each(known, &binary->jitdumps)
		if (!strcmp(*known, path))
			return;
	vec_push(&binary->jitdumps, arena_strdup(&binary->arena, path));
}

static struct part_slot *find_slot(const struct binary *binary, const struct binary_part *part)
{
	struct part_slot *slot = binary->parts;
	while (slot && slot->part != part)
		slot = slot->next;
	return slot;
}

static struct part_slot *add_slot(struct binary *binary, const struct binary_part *part)
{
	HOLD(&binary->lock);
	struct part_slot *slot = find_slot(binary, part);
	if (!slot) {
		slot = arena_new(&binary->arena, struct part_slot);
		slot->part = part;
		slot->next = binary->parts;
		binary->parts = slot;
	}
	return slot;
}

static void note_made(struct binary *binary, struct part_slot *slot)
{
	HOLD(&binary->lock);
	slot->made_before = binary->last_made;
	binary->last_made = slot;
}

void *binary_part(struct binary *binary, const struct binary_part *part)
{
	struct part_slot *slot = find_slot(binary, part) ?: add_slot(binary, part);
	if (once_begin(&slot->made)) {
		slot->state = part->create(binary);
		note_made(binary, slot);
		once_end(&slot->made);
	}
	return slot->state;
}

void binary_set_trouble(struct binary *binary, const char *format, ...)
{
	AUTO_TEXT struct text reason = {};
	va_list args;
	va_start(args, format);
	text_vprintf(&reason, format, args);
	va_end(args);

	HOLD(&binary->lock);
	if (!binary->trouble)
		binary->trouble = arena_strdup(&binary->arena, text_string(&reason));
}

const char *binary_trouble(struct binary *binary)
{
	binary_load_symbols(binary);
	HOLD(&binary->lock);
	return binary->trouble;
}

bool binary_recorded_here(const struct binary *binary)
{
	struct utsname host;
	return binary->origin.hostname && !uname(&host) &&
	       !strcmp(binary->origin.hostname, host.nodename);
}

bool binary_recorded_elsewhere(const struct binary *binary)
{
	return binary->origin.hostname && !binary_recorded_here(binary);
}

bool binary_recorded_on_this_release(const struct binary *binary)
{
	struct utsname host;
	return binary_recorded_here(binary) && binary->origin.os_release && !uname(&host) &&
	       !strcmp(binary->origin.os_release, host.release);
}

char *file_key(const struct build_id *id, const char *path, const char *role)
{
	return xasprintf("%s:%s", role, id && id->size ? build_id_text(id).hex : path);
}

bool binary_bundled_file(const struct binary *binary, const char *key, struct blob *ret)
{
	const struct binary_supply *supply = binary->options->supply;
	return supply && bundle_find(supply->bundle, key, ret);
}

void binary_note_file(struct binary *binary, const char *key, struct blob blob)
{
	HOLD(&binary->lock);
	vec_push(&binary->used_files, (struct bundle_file){ arena_strdup(&binary->arena, key),
							    blob_borrow(blob.bytes, blob.size) });
}
