#include "util/binary/types/type.h"

#include "util/base/parse.h"

enum {
	/* Unions of unions could make a search exponential. */
	MOST_MEMBERS_TRIED = 4096,
};

size_t type_keyword_length(const char *name)
{
	static const char *const keywords[] = { "struct ", "class ", "union ", "enum " };
	for (size_t i = 0; i < ARRAY_LEN(keywords); i++) {
		if (starts_with(name, keywords[i]))
			return strlen(keywords[i]);
	}
	return 0;
}

const char *type_usual_name(const char *name)
{
	static const char *const names[][2] = {
		{ "short", "short int" },
		{ "long", "long int" },
		{ "long long", "long long int" },
		{ "unsigned", "unsigned int" },
		{ "unsigned short", "short unsigned int" },
		{ "unsigned long", "long unsigned int" },
		{ "unsigned long long", "long long unsigned int" },
		{ "unsigned __int128", "__int128 unsigned" },
	};
	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		if (!strcmp(name, names[i][0]))
			return names[i][1];
	}
	return name;
}

uint64_t type_hole_after(const struct data_type *type, size_t member)
{
	uint64_t next =
		member + 1 < type->member_count ? type->members[member + 1].offset : type->size;
	uint64_t end = 0;
	/* Only bit-fields, empty bases and variants overlap, so a short look back is enough. */
	for (size_t i = member - MIN(member, 64); i <= member; i++)
		end = MAX(end, type->members[i].offset + type->members[i].size);
	return type->kind == TYPE_STRUCT && next > end ? next - end : 0;
}

/* Whether an offset in `parent` lies in the member, or in the open end that it has. */
static bool type_member_covers(const struct data_type *parent, const struct type_member *member,
			       uint64_t offset)
{
	if (offset < member->offset)
		return false;
	if (offset - member->offset < member->size)
		return true;
	bool is_last =
		parent->kind == TYPE_UNION || member == &parent->members[parent->member_count - 1];
	return is_last && member->type->is_open_ended;
}

/* A search, through every member of unions, for what starts at one offset. */
struct probe {
	const struct data_type *wanted; /* null for any pointer */
	const struct data_type *found;
	bool found_several;
	unsigned int tries_left;
};

static void probe_type(struct probe *probe, const struct data_type *type, uint64_t offset)
{
	if (!probe->tries_left)
		return;
	probe->tries_left--;
	if (!offset &&
	    (probe->wanted ? type->id == probe->wanted->id : type->kind == TYPE_POINTER)) {
		probe->found_several |= probe->found && probe->found->id != type->id;
		probe->found = type;
	} else if (type->kind == TYPE_ARRAY && type->element->size) {
		if (offset < type->size || type->is_open_ended)
			probe_type(probe, type->element, offset % type->element->size);
	} else {
		for (size_t i = 0; i < type->member_count && type->members[i].offset <= offset;
		     i++) {
			const struct type_member *member = &type->members[i];
			if (!member->bit_size && type_member_covers(type, member, offset))
				probe_type(probe, member->type, offset - member->offset);
		}
	}
}

const struct data_type *type_pointer_at(const struct data_type *type, uint64_t offset)
{
	struct probe probe = { .tries_left = MOST_MEMBERS_TRIED };
	probe_type(&probe, type, offset);
	return probe.found_several ? nullptr : probe.found;
}

bool type_contains(const struct data_type *outer, uint64_t offset, const struct data_type *inner)
{
	struct probe probe = { .wanted = inner, .tries_left = MOST_MEMBERS_TRIED };
	probe_type(&probe, outer, offset);
	return probe.found;
}

/* How well an access suits a member. */
enum fit {
	FIT_NONE,
	FIT_PADDING,
	FIT_PART,
	FIT_START,
	FIT_EXACT,
};

struct search {
	uint64_t size;
	unsigned int tries_left;
};

static enum fit fit_member(struct search *search, const struct data_type *parent,
			   const struct type_member *member, uint64_t offset);

static enum fit fit_type(struct search *search, const struct data_type *type, uint64_t offset)
{
	if (type->kind == TYPE_ARRAY && type->element->size)
		return fit_type(search, type->element, offset % type->element->size);
	if (!type_has_members(type) || type->is_incomplete)
		return offset ? FIT_PART : type->size == search->size ? FIT_EXACT : FIT_START;
	enum fit best = FIT_PADDING;
	for (size_t i = 0; i < type->member_count && best != FIT_EXACT; i++) {
		enum fit fit = fit_member(search, type, &type->members[i], offset);
		best = MAX(best, fit);
	}
	return best;
}

static enum fit fit_member(struct search *search, const struct data_type *parent,
			   const struct type_member *member, uint64_t offset)
{
	bool covers = type_member_covers(parent, member, offset);
	/* A bit-field is read with its neighbours, by an access that may start before it. */
	if (member->bit_size)
		return covers || member->offset - offset < search->size ? FIT_PART : FIT_NONE;
	if (!covers || !search->tries_left)
		return FIT_NONE;
	search->tries_left--;
	return fit_type(search, member->type, offset - member->offset);
}

static enum fit fit(const struct data_type *parent, size_t member, uint64_t offset, uint64_t size)
{
	struct search search = { size, MOST_MEMBERS_TRIED };
	return fit_member(&search, parent, &parent->members[member], offset);
}

struct choice {
	const struct type_member *member;
	enum fit fit;
	bool is_tied;
};

static struct choice choose_member(const struct data_type *type, uint64_t offset, uint64_t size)
{
	struct choice best = {};
	for (size_t i = 0; i < type->member_count; i++) {
		if (type->members[i].offset > offset + size)
			break;
		enum fit found = fit(type, i, offset, size);
		if (found > best.fit)
			best = (struct choice){ &type->members[i], found };
		else if (found && found == best.fit)
			best.is_tied = true;
	}
	return best;
}

void type_find_field(const struct data_type *type, uint64_t offset, uint64_t size,
		     struct field *ret)
{
	ret->depth = 0;
	ret->is_ambiguous = false;
	for (uint64_t start = 0; ret->depth < FIELD_MOST_STEPS && start <= offset;) {
		struct field_step step = { .parent = type };
		if (type->kind == TYPE_ARRAY && type->element->size) {
			step.type = type->element;
			step.start = offset - (offset - start) % type->element->size;
		} else {
			struct choice choice = choose_member(type, offset - start, size);
			ret->is_ambiguous = choice.is_tied;
			ret->first_candidate = choice.member;
			if (!choice.member || choice.is_tied)
				return;
			step.member = choice.member;
			step.type = choice.member->type;
			step.start = start + choice.member->offset;
		}
		ret->steps[ret->depth++] = step;
		type = step.type;
		start = step.start;
	}
}

/* Names every member that fits best, looking into those that have no name. */
static void add_alternatives(struct text *text, const struct data_type *type, uint64_t offset,
			     uint64_t size, size_t first_at)
{
	enum fit best = choose_member(type, offset, size).fit;
	for (size_t i = 0; best && i < type->member_count; i++) {
		const struct type_member *member = &type->members[i];
		if (text->len - first_at > 200)
			return;
		if (fit(type, i, offset, size) != best)
			continue;
		if (member->name) {
			if (text->len > first_at)
				text_putc(text, '|');
			text_add_name(text, member->name);
		} else if (best > FIT_PADDING && offset >= member->offset) {
			add_alternatives(text, member->type, offset - member->offset, size,
					 first_at);
		}
	}
}

bool type_add_field_name(struct text *text, const struct data_type *type, uint64_t offset,
			 uint64_t size)
{
	struct field field;
	type_find_field(type, offset, size, &field);
	size_t start = text->len;
	uint64_t inner_offset = offset;
	for (size_t i = 0; i < field.depth; i++) {
		const struct field_step *step = &field.steps[i];
		type = step->type;
		inner_offset = offset - step->start;
		if (!step->member || !step->member->name)
			continue;
		if (text->len > start)
			text_putc(text, '.');
		text_add_name(text, step->member->name);
	}
	if (field.is_ambiguous) {
		size_t named = text->len;
		if (named > start)
			text_putc(text, '.');
		size_t first_at = text->len;
		add_alternatives(text, type, inner_offset, size, first_at);
		if (text->len == first_at)
			text->len = named;
	}
	return text->len > start;
}
