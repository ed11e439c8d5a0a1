#include "util/binary/types/store.h"

#include "util/binary/types/die.h"

/* Units can spell one type differently, and which of them comes first is up to the threads. */
static uint64_t hash_contents(const struct data_type *type)
{
	uint64_t hash = hash_name(hash_name(type->id, type->name), type->alias ?: "");
	hash = hash_mix(hash, (uintptr_t)type->element);
	hash = hash_mix(hash, (uint64_t)type->alignment << 8 | type->language << 2 |
				      type->is_aligned << 1 | type->is_incomplete);
	for (size_t i = 0; i < type->member_count; i++) {
		const struct type_member *member = &type->members[i];
		hash = hash_name(hash_name(hash, member->before), member->after);
		hash = hash_mix(hash, (uintptr_t)member->type);
		hash = hash_mix(hash, (uint64_t)member->alignment << 1 | member->is_aligned);
	}
	return hash;
}

/* The names of members, and aliases, lie in the binary's sections. */
static const struct data_type *copy_into(struct arena *arena, struct data_type type)
{
	struct type_member *members =
		arena_copy(arena, type.members, type.member_count * sizeof(*members));
	for (size_t i = 0; i < type.member_count; i++) {
		members[i].before = arena_strdup(arena, members[i].before);
		members[i].after = arena_strdup(arena, members[i].after);
	}
	type.members = members;
	type.name = arena_strdup(arena, type.name);
	return arena_copy(arena, &type, sizeof(type));
}

const struct data_type *type_store_keep(struct type_store *store, struct keymap *copies,
					const struct data_type *type)
{
	if (!type)
		return nullptr;
	uint32_t id = keymap_add(copies, KEY((uintptr_t)type));
	if (*keymap_value(copies, id))
		return (const struct data_type *)*keymap_value(copies, id);

	AUTO_FREE struct type_member *members =
		xmemdup(type->members, type->member_count * sizeof(*members));
	for (size_t i = 0; i < type->member_count; i++)
		members[i].type = type_store_keep(store, copies, members[i].type);
	struct data_type copy = *type;
	copy.members = members;
	copy.element = type_store_keep(store, copies, type->element);

	uint64_t *kept = keymap_at(&store->types, KEY(hash_contents(&copy)));
	if (!*kept)
		*kept = (uintptr_t)copy_into(&store->arena, copy);
	*keymap_value(copies, id) = *kept;
	return (const struct data_type *)*kept;
}

void type_store_release(struct type_store *store)
{
	keymap_release(&store->types);
	arena_release(&store->arena);
}
