#include "util/binary/types/rivals.h"

static bool is_live(const struct register_fact *fact, uint64_t address)
{
	return address >= fact->span.start && address < fact->span.end;
}

/* The fact of a seed, if it is a live pointer to a struct. */
static const struct register_fact *live_struct(const struct rivals *rivals, uint32_t seed,
					       uint64_t address)
{
	const struct register_fact *fact =
		&rivals->locals->registers.at[rivals->seeds->facts.at[seed].value];
	return is_live(fact, address) && !fact->is_derived && !fact->offset &&
			       fact->type->kind == TYPE_STRUCT
		       ? fact
		       : nullptr;
}

static bool are_rivals(const struct register_fact *a, const struct register_fact *b)
{
	return a->reg == b->reg && a->owner == b->owner && !type_contains(a->type, 0, b->type) &&
	       !type_contains(b->type, 0, a->type);
}

void rivals_find(struct rivals *rivals, const struct seeds *seeds, const struct graph *graph,
		 const struct locals *locals)
{
	*rivals = (struct rivals){ seeds, graph, locals };
	for (uint32_t at = 0; at < graph->insns.len; at++) {
		uint64_t address = graph->insns.at[at]->address;
		const uint32_t *first = seeds_at(seeds, at, BEFORE);
		for (uint32_t i = first[0]; i < first[1]; i++) {
			const struct register_fact *added = live_struct(rivals, i, address);
			if (!added || added->span.start != address)
				continue;
			for (uint32_t j = first[0]; j < i; j++) {
				const struct register_fact *other = live_struct(rivals, j, address);
				if (other && are_rivals(added, other))
					vec_push(&rivals->pairs,
						 (struct rivalry){ { added, other } });
			}
		}
	}
}

void rivals_release(struct rivals *rivals)
{
	vec_release(&rivals->pairs);
}

static bool is_whole_field(const struct data_type *type, uint64_t offset, uint32_t size)
{
	if (!type_covers(type, offset))
		return false;
	struct field field;
	type_find_field(type, offset, size, &field);
	const struct field_step *last = field.depth ? &field.steps[field.depth - 1] : nullptr;
	return last && last->start == offset && last->type->size == size;
}

/* For a base register that no variable names, which may be a copy of the contested one. */
static bool contest_copy(const struct rivals *rivals, uint64_t address,
			 const struct typed_access *access)
{
	vec_for_each(pair, &rivals->pairs) {
		if (!is_live(pair->sides[0], address) || !is_live(pair->sides[1], address))
			continue;
		for (int side = 0; side < 2; side++)
			if (pair->sides[side]->type->id == access->type->id &&
			    is_whole_field(pair->sides[!side]->type, access->offset, access->size))
				return true;
	}
	return false;
}

bool rivals_contest(const struct rivals *rivals, uint32_t at, const struct typed_access *access)
{
	const struct insn *insn = rivals->graph->insns.at[at];
	const uint32_t *first = seeds_at(rivals->seeds, at, IN_RESERVE);
	const struct register_fact *chosen = nullptr;
	for (uint32_t i = first[0]; i < first[1]; i++) {
		const struct register_fact *fact = live_struct(rivals, i, insn->address);
		chosen = fact && fact->type->id == access->type->id ? fact : chosen;
	}
	if (!chosen)
		return contest_copy(rivals, insn->address, access);
	for (uint32_t i = first[0]; i < first[1]; i++) {
		const struct register_fact *fact = live_struct(rivals, i, insn->address);
		if (fact && are_rivals(fact, chosen) &&
		    is_whole_field(fact->type, insn->access.address.displacement,
				   insn->access.size))
			return true;
	}
	return false;
}
