#include "util/analysis/data_types/advice.h"

enum {
	/* A field is hot from this fraction of its type's time, and if more than chance shows it.
	 */
	HOT_ONE_IN = 100,
	HOT_LEAST_SAMPLES = 2,
	/* Ordering takes quadratic time. */
	MOST_MEMBERS = 4096,
};

/* The order of the parts of the new struct. */
enum part {
	PART_FIRST, /* bases, the vtable pointer, and the struct that a C struct extends */
	PART_HOT,
	PART_PARTLY_HOT, /* large members with cold bytes of their own */
	/*
	 * The first access to a line takes its miss, and so its samples. The other small members on
	 * that line may be used as often, and would take a miss of their own if they moved far.
	 */
	PART_SAMPLED,
	PART_BESIDE_HOT,
	PART_COLD,
	PART_LAST, /* a flexible array */
};

/* Members that move as one: a run of bit-fields, or any other single member. */
struct unit {
	size_t first, count;
	uint32_t alignment;
	uint64_t size, period;
	enum part part;
	bool is_hot, is_sampled, is_placed;
};

/* Hot bytes, counted from the start of a member of the outermost type. */
struct hot_range {
	size_t member;
	uint64_t start, size;
};

struct plan {
	const struct data_type *type;
	uint32_t line_size;
	VEC(struct unit) units;
	VEC(struct hot_range) ranges;
	uint64_t *periods; /* of each member's hot fields */
	bool *is_sampled;  /* for each member */
};

static void plan_release(struct plan *plan)
{
	vec_release(&plan->units);
	vec_release(&plan->ranges);
	free(plan->periods);
	free(plan->is_sampled);
}

/* An access that is indexed may be anywhere in the outermost array on its way. */
static struct hot_range range_of(const struct data_type *type, const struct typed_access *access,
				 const struct heat_field *row)
{
	struct field field;
	type_find_field(type, access->offset, access->size, &field);
	const struct type_member *outer = field.depth ? field.steps[0].member : row->member;
	struct hot_range range = { outer - type->members, row->offset, row->member->size };
	for (size_t i = 1; i < field.depth; i++) {
		const struct field_step *step = &field.steps[i];
		if (step->member)
			continue;
		if (access->is_indexed || !step->parent->count) {
			range.start = field.steps[i - 1].start;
			range.size = step->parent->size ?: step->type->size;
		} else {
			range.start = access->offset;
			range.size = access->size;
		}
		break;
	}
	range.start -= MIN(range.start, outer->offset);
	range.size = MAX(range.size, 1);
	return range;
}

static void find_hot_ranges(struct plan *plan, const struct heat_type *heat)
{
	plan->periods = xcalloc(plan->type->member_count, sizeof(*plan->periods));
	plan->is_sampled = xcalloc(plan->type->member_count, sizeof(*plan->is_sampled));
	vec_for_each(site, &heat->sites) {
		if (site->field == HEAT_NO_FIELD)
			continue;
		const struct heat_field *row = &heat->fields.at[site->field];
		struct hot_range range = range_of(plan->type, &site->access, row);
		plan->is_sampled[range.member] = true;
		if (row->heat.period < heat->heat.period / HOT_ONE_IN ||
		    row->heat.samples < HOT_LEAST_SAMPLES)
			continue;
		plan->periods[range.member] += site->heat.period;
		vec_push(&plan->ranges, range);
	}
}

static int compare_ranges(const void *left, const void *right)
{
	return COMPARE(((const struct hot_range *)left)->start,
		       ((const struct hot_range *)right)->start);
}

/* The hot lines if each member is at its entry in `offsets`. */
static uint64_t count_hot_lines(const struct plan *plan, const uint64_t *offsets)
{
	AUTO_VEC VEC(struct hot_range) placed = {};
	vec_for_each(range, &plan->ranges)
		vec_push(&placed, *range)->start += offsets[range->member];
	vec_sort(&placed, compare_ranges);
	uint64_t lines = 0, next_line = 0;
	vec_for_each(range, &placed) {
		uint64_t first = MAX(range->start / plan->line_size, next_line);
		next_line = MAX(next_line, howmany(range->start + range->size, plan->line_size));
		lines += next_line - first;
	}
	return lines;
}

static bool must_stay_first(const struct data_type *type, size_t index)
{
	const struct type_member *member = &type->members[index];
	if (member->is_base || type_member_is_vtable_pointer(member))
		return true;
	/* C code casts such a struct to its first member. Nothing here shows whether this does. */
	return type->language == LANGUAGE_C && !index && member->type->kind == TYPE_STRUCT &&
	       !member->type->is_anonymous && member->size <= 32;
}

static bool is_on_hot_line(const struct plan *plan, uint64_t offset)
{
	uint64_t line = offset / plan->line_size;
	vec_for_each(range, &plan->ranges) {
		uint64_t start = plan->type->members[range->member].offset + range->start;
		if (start / plan->line_size <= line &&
		    line <= (start + range->size - 1) / plan->line_size)
			return true;
	}
	return false;
}

static enum part part_for(const struct plan *plan, const struct unit *unit)
{
	const struct data_type *type = plan->type;
	size_t last = unit->first + unit->count - 1;
	bool is_small = unit->size <= plan->line_size / 2;
	if (must_stay_first(type, last))
		return PART_FIRST;
	if (last + 1 == type->member_count && type->members[last].type->is_open_ended)
		return PART_LAST;
	if (unit->is_hot)
		return is_small ? PART_HOT : PART_PARTLY_HOT;
	if (is_small && unit->is_sampled)
		return PART_SAMPLED;
	return is_small && is_on_hot_line(plan, type->members[last].offset) ? PART_BESIDE_HOT
									    : PART_COLD;
}

static void make_units(struct plan *plan)
{
	const struct data_type *type = plan->type;
	for (size_t i = 0; i < type->member_count; i++) {
		const struct type_member *member = &type->members[i];
		if (!i || !member->bit_size || !member[-1].bit_size)
			vec_push(&plan->units, (struct unit){ .first = i, .alignment = 1 });
		struct unit *unit = vec_last(&plan->units);
		unit->count++;
		if (!type->is_packed || member->is_aligned)
			unit->alignment = MAX(unit->alignment, member->alignment);
		unit->size = member->offset + member->size - type->members[unit->first].offset;
		unit->period += plan->periods[i];
		unit->is_hot = unit->period;
		unit->is_sampled |= plan->is_sampled[i];
		unit->part = part_for(plan, unit);
	}
}

/* The System V rules, which both architectures share. `bit` is the first free one. */
static uint64_t place_member(const struct data_type *type, const struct type_member *member,
			     uint64_t bit)
{
	uint64_t alignment = 8 * (uint64_t)member->alignment;
	if (member->is_aligned)
		return roundup(bit, alignment);
	if (type->is_packed)
		return member->bit_size ? bit : roundup(bit, 8);
	bool fits =
		member->bit_size && bit % alignment + member->bit_size <= 8 * member->type->size;
	return fits ? bit : roundup(bit, alignment);
}

static bool goes_before(const struct unit *a, const struct unit *b, uint64_t offset)
{
	if (a->part != b->part || a->part == PART_FIRST)
		return a->part < b->part;
	uint64_t pad_a = -offset % a->alignment, pad_b = -offset % b->alignment;
	if (pad_a != pad_b)
		return pad_a < pad_b;
	if (a->part == PART_PARTLY_HOT)
		return a->size < b->size;
	return a->alignment != b->alignment ? a->alignment > b->alignment : a->period > b->period;
}

static struct unit *next_unit(const struct plan *plan, uint64_t offset)
{
	struct unit *best = nullptr;
	vec_for_each(unit, &plan->units) {
		if (!unit->is_placed && (!best || goes_before(unit, best, offset)))
			best = unit;
	}
	return best;
}

/* Also fills `offsets`, by member. */
static struct layout_advice *arrange(struct plan *plan, uint64_t *offsets)
{
	const struct data_type *type = plan->type;
	struct layout_advice *advice = xcalloc(1, sizeof(*advice));
	uint64_t bit = 0;
	for (struct unit *unit; (unit = next_unit(plan, howmany(bit, 8)));) {
		unit->is_placed = true;
		for (size_t i = unit->first; i < unit->first + unit->count; i++) {
			const struct type_member *member = &type->members[i];
			bit = unit->part == PART_FIRST ? 8 * member->offset
						       : place_member(type, member, bit);
			offsets[i] = bit / 8;
			vec_push(&advice->members,
				 (struct advised_member){ member, bit / 8, bit % 8, unit->is_hot });
			bit += member->bit_size ?: 8 * member->size;
			/* C++ may put members in a base's own padding. */
			if (member->is_base && i + 1 < type->member_count)
				bit = MIN(bit, 8 * member[1].offset);
		}
	}
	advice->size = roundup(howmany(bit, 8), type->alignment);
	return advice;
}

struct layout_advice *layout_advise(const struct heat_type *heat, uint32_t line_size)
{
	const struct data_type *type = heat->type;
	/* rustc chooses the order itself. */
	if (type->kind != TYPE_STRUCT || type->language == LANGUAGE_RUST ||
	    type->size <= line_size || type->member_count > MOST_MEMBERS)
		return nullptr;
	AUTO(plan_release) struct plan plan = { type, line_size };
	find_hot_ranges(&plan, heat);
	make_units(&plan);
	AUTO_FREE uint64_t *offsets = xcalloc(type->member_count, sizeof(*offsets));
	for (size_t i = 0; i < type->member_count; i++)
		offsets[i] = type->members[i].offset;
	uint64_t before = count_hot_lines(&plan, offsets);

	struct layout_advice *advice = arrange(&plan, offsets);
	advice->hot_lines_before = before;
	advice->hot_lines_after = count_hot_lines(&plan, offsets);
	if (advice->hot_lines_after < before)
		return advice;
	layout_advice_free(advice);
	return nullptr;
}

void layout_advice_free(struct layout_advice *advice)
{
	if (advice)
		vec_release(&advice->members);
	free(advice);
}
