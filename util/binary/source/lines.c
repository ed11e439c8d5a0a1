#include "util/binary/lines.h"

#include <dwarf.h>

#include "util/base/sort.h"
#include "util/binary/debug_info.h"
#include "util/binary/files/search.h"
#include "util/binary/part.h"
#include "util/binary/source/inlines.h"
#include "util/binary/source/line_table.h"
#include "util/binary/symbols/demangle.h"

/* What has been read of one compilation unit. */
struct unit {
	pthread_mutex_t lock;
	uint64_t offset;
	struct inlines inlines;
	bool has_read_lines;
	struct line_table lines;
	struct keymap frames; /* what is asked, and whether with lines -> a frame */
	struct arena arena;
};

enum question {
	FRAME_AT_ADDRESS,
	FRAME_OF_CALLER, /* of an inlined call: shared by every address within it */
};

struct units {
	pthread_mutex_t lock;
	struct keymap ids; /* by offset */
	VEC(struct unit *) all;
};

/* A locked unit, with a handle on its DWARF. */
struct reading {
	struct binary *binary;
	struct unit *unit;
	bool with_lines;
	struct dwarf_loan loan;
	Dwarf_Die entry;
};

static struct units *create_units(struct binary *binary)
{
	struct units *units = xcalloc(1, sizeof(*units));
	units->ids = KEYMAP(1, 0);
	return units;
}

static void destroy_units(struct units *units)
{
	vec_for_each(each, &units->all) {
		struct unit *unit = *each;
		inlines_release(&unit->inlines);
		line_table_release(&unit->lines);
		keymap_release(&unit->frames);
		arena_release(&unit->arena);
		free(unit);
	}
	vec_release(&units->all);
	keymap_release(&units->ids);
	free(units);
}

DEFINE_BINARY_PART(units_part, struct units, create_units, destroy_units)

static struct unit *unit_by_offset(struct binary *binary, uint64_t offset)
{
	struct units *units = units_part(binary);
	HOLD(&units->lock);
	uint32_t id = keymap_add(&units->ids, KEY(offset));
	if (id == units->all.len) {
		struct unit *unit = *vec_push(&units->all, xcalloc(1, sizeof(*unit)));
		unit->offset = offset;
		unit->frames = KEYMAP(2, 1);
	}
	return units->all.at[id];
}

/* With split DWARF the line table stays with the skeleton, so this does not use reading->entry. */
static void read_lines(const struct reading *reading)
{
	struct unit *unit = reading->unit;
	unit->has_read_lines = true;
	Dwarf_Die entry;
	Dwarf_Attribute attribute;
	Dwarf_Word offset;
	if (!dwarf_offdie(reading->loan.dwarf, unit->offset, &entry) ||
	    dwarf_formudata(dwarf_attr(&entry, DW_AT_stmt_list, &attribute), &offset))
		return;
	const struct elf_file *file = binary_debug_file(reading->binary);
	struct line_sections sections = {
		.lines = elf_file_read_named(file, ".debug_line"),
		.line_strings = elf_file_read_named(file, ".debug_line_str"),
		.strings = elf_file_read_named(file, ".debug_str"),
		.alt_strings = elf_file_read_named(binary_alt_file(reading->binary), ".debug_str"),
	};
	line_table_read(&unit->lines, &sections, offset,
			dwarf_formstring(dwarf_attr(&entry, DW_AT_comp_dir, &attribute)));
}

static bool recall(const struct reading *reading, enum question question, uint64_t subject,
		   const struct source_frame **ret)
{
	const struct keymap *frames = &reading->unit->frames;
	uint32_t id = keymap_find(frames, KEY(subject, question << 1 | reading->with_lines));
	if (id != KEYMAP_ABSENT)
		*ret = (const struct source_frame *)(uintptr_t)*keymap_value(frames, id);
	return id != KEYMAP_ABSENT;
}

static const struct source_frame *remember(const struct reading *reading, enum question question,
					   uint64_t subject, const struct source_frame *frame)
{
	*keymap_at(&reading->unit->frames, KEY(subject, question << 1 | reading->with_lines)) =
		(uintptr_t)frame;
	return frame;
}

static const struct source_frame *caller_frame(struct reading *reading, uint32_t call);

/* A place in the body of an inlined call, or for NO_CALL, of the function itself. */
static const struct source_frame *make_frame(struct reading *reading, uint32_t call, uint64_t file,
					     uint32_t line)
{
	struct unit *unit = reading->unit;
	struct source_frame *frame = arena_new(&unit->arena, struct source_frame);
	frame->file = reading->with_lines ? line_table_path(&unit->lines, file) : NULL;
	frame->line = frame->file ? line : 0;
	if (call != NO_CALL) {
		frame->function = binary_demangle(
			reading->binary, inlines_name(&unit->inlines, &reading->entry, call));
		frame->caller = caller_frame(reading, call);
	}
	return frame;
}

static const struct source_frame *caller_frame(struct reading *reading, uint32_t call)
{
	const struct source_frame *frame;
	if (recall(reading, FRAME_OF_CALLER, call, &frame))
		return frame;
	const struct inlined_call *site = &reading->unit->inlines.calls.at[call];
	return remember(reading, FRAME_OF_CALLER, call,
			make_frame(reading, site->parent, site->file, site->line));
}

static enum dwarf_need need_for(bool with_lines)
{
	return with_lines ? DWARF_FOR_LINES : DWARF_FOR_SCOPES;
}

static bool open_unit(struct reading *reading)
{
	if (!reading->loan.dwarf) {
		reading->loan = binary_borrow_dwarf(reading->binary, need_for(reading->with_lines));
		if (!dwarf_loan_unit(&reading->loan, reading->unit->offset, &reading->entry))
			dwarf_loan_return(&reading->loan);
	}
	if (reading->loan.dwarf && reading->with_lines && !reading->unit->has_read_lines)
		read_lines(reading);
	return reading->loan.dwarf;
}

static const struct source_frame *frame_at(struct reading *reading, uint64_t address)
{
	const struct source_frame *frame = NULL;
	if (recall(reading, FRAME_AT_ADDRESS, address, &frame) || !open_unit(reading))
		return frame;
	struct unit *unit = reading->unit;
	uint32_t call = inlines_find(&unit->inlines, &reading->entry, address);
	const struct line_row *row =
		reading->with_lines ? line_table_find(&unit->lines, address) : NULL;
	if (row)
		frame = make_frame(reading, call, row->file, row->line);
	else if (call != NO_CALL)
		frame = make_frame(reading, call, UINT64_MAX, 0);
	return remember(reading, FRAME_AT_ADDRESS, address, frame);
}

static bool find_unit(struct binary *binary, uint64_t offset, uint64_t *address, uint64_t *unit)
{
	if (!binary_address(binary, offset, address))
		return false;
	*unit = binary_unit_at(binary, *address);
	return *unit != NO_UNIT;
}

static const struct source_frame *answer_one(struct binary *binary, uint64_t offset,
					     bool with_lines)
{
	uint64_t address, unit;
	if (!find_unit(binary, offset, &address, &unit))
		return NULL;
	struct reading reading = { binary, unit_by_offset(binary, unit), with_lines };
	HOLD(&reading.unit->lock);
	const struct source_frame *frame = frame_at(&reading, address);
	dwarf_loan_return(&reading.loan);
	return frame;
}

struct batch {
	struct binary *binary;
	bool with_lines;
	const uint64_t *offsets;
	const struct source_frame **frames;
	VEC(struct ranked) questions; /* a unit, and an index of `offsets` */
	VEC(struct ranked) groups;    /* value: the first question about a unit */
};

static void answer_group(void *context, size_t item, unsigned int worker)
{
	const struct batch *batch = context;
	const struct ranked *question = &batch->questions.at[batch->groups.at[item].value];
	const struct ranked *end = batch->questions.at + batch->questions.len;
	struct reading reading = { batch->binary, unit_by_offset(batch->binary, question->key),
				   batch->with_lines };
	HOLD(&reading.unit->lock);
	for (uint64_t address; question < end && question->key == reading.unit->offset; question++)
		if (binary_address(batch->binary, batch->offsets[question->value], &address))
			batch->frames[question->value] = frame_at(&reading, address);
	if (reading.loan.dwarf)
		binary_park_files(batch->binary);
	dwarf_loan_return(&reading.loan);
}

/* The units with most questions go first, so that no worker is left alone with a large one. */
static void group_questions(struct batch *batch)
{
	const struct ranked *questions = batch->questions.at;
	sort_ranked(batch->questions.at, batch->questions.len);
	for (size_t i = 0; i < batch->questions.len; i++) {
		if (!i || questions[i].key != questions[i - 1].key)
			vec_push(&batch->groups, (struct ranked){ UINT32_MAX, i });
		vec_last(&batch->groups)->key--;
	}
	sort_ranked(batch->groups.at, batch->groups.len);
}

void binary_sources(struct binary *binary, const uint64_t *offsets, size_t count, bool inlines_only,
		    const struct source_frame **ret)
{
	for (size_t i = 0; i < count; i++)
		ret[i] = NULL;
	if (count == 1)
		*ret = answer_one(binary, *offsets, !inlines_only);
	if (count <= 1 || !binary_has_source(binary))
		return;
	binary_prepare_dwarf(binary, need_for(!inlines_only));
	struct batch batch = { binary, !inlines_only, offsets, ret };
	for (size_t i = 0; i < count; i++) {
		uint64_t address, unit;
		if (find_unit(binary, offsets[i], &address, &unit))
			vec_push(&batch.questions, (struct ranked){ unit, i });
	}
	group_questions(&batch);
	workers_run(batch.groups.len, answer_group, &batch);
	vec_release(&batch.questions);
	vec_release(&batch.groups);
}

const struct source_frame *binary_source(struct binary *binary, uint64_t offset)
{
	return answer_one(binary, offset, true);
}

bool binary_has_source(struct binary *binary)
{
	const struct elf_file *file = binary_debug_file(binary);
	return file && file->has_dwarf;
}
