#include "util/binary/lines.h"

#include "util/base/sort.h"
#include "util/binary/dwarf/split.h"
#include "util/binary/dwarf/units.h"
#include "util/binary/files/search.h"
#include "util/binary/part.h"
#include "util/binary/source/inlines.h"
#include "util/binary/source/line_table.h"
#include "util/binary/symbols/demangle.h"

/* What has been read of one compilation unit. */
struct source_unit {
	pthread_mutex_t lock;
	struct listed_unit *listed;
	struct split_unit *split;
	struct listed_unit *described; /* has the functions. null until they are needed */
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

struct sources {
	struct dwarf_units *dwarf;
	pthread_mutex_t lock;
	struct source_unit *_Atomic units[]; /* for each of `dwarf->own.units`; made on first use */
};

/* Questions about a locked unit. */
struct reading {
	struct binary *binary;
	struct sources *sources;
	bool with_lines;
	struct source_unit *unit;
};

static struct sources *create_sources(struct binary *binary)
{
	struct dwarf_units *dwarf = binary_units(binary);
	struct sources *sources =
		xcalloc(1, sizeof(*sources) + dwarf->own.units.len * sizeof(*sources->units));
	sources->dwarf = dwarf;
	return sources;
}

static void destroy_sources(struct sources *sources)
{
	for (size_t i = 0; i < sources->dwarf->own.units.len; i++) {
		struct source_unit *unit = sources->units[i];
		if (!unit)
			continue;
		inlines_release(&unit->inlines);
		split_unit_drop(&unit->split);
		line_table_release(&unit->lines);
		keymap_release(&unit->frames);
		arena_release(&unit->arena);
		free(unit);
	}
	free(sources);
}

DEFINE_BINARY_PART(sources_part, struct sources, create_sources, destroy_sources)

static struct source_unit *unit_at_index(struct sources *sources, size_t index)
{
	if (sources->units[index])
		return sources->units[index];
	HOLD(&sources->lock);
	if (!sources->units[index]) {
		struct source_unit unit = { .listed = sources->dwarf->own.units.at[index],
					    .frames = KEYMAP(2, 1) };
		sources->units[index] = xmemdup(&unit, sizeof(unit));
	}
	return sources->units[index];
}

static void read_unit(const struct reading *reading)
{
	struct source_unit *unit = reading->unit;
	if (!unit->described) {
		unit->split = split_unit_open(&unit->listed->unit);
		unit->described = unit->split ? unit->split->unit : unit->listed;
		inlines_init(&unit->inlines, &unit->described->unit,
			     listed_unit_outline(unit->described));
		binary_note_reading(reading->binary, unit->listed->unit.size);
	}
	/* With split DWARF the line table stays with the skeleton. */
	if (reading->with_lines && !unit->has_read_lines) {
		unit->has_read_lines = true;
		line_table_read(&unit->lines, &unit->listed->unit);
	}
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
	struct source_unit *unit = reading->unit;
	struct source_frame *frame = arena_new(&unit->arena, struct source_frame);
	frame->file = reading->with_lines ? line_table_path(&unit->lines, file) : nullptr;
	frame->line = frame->file ? line : 0;
	if (call != NO_CALL) {
		const char *name = dwarf_units_name(reading->sources->dwarf, unit->described,
						    unit->inlines.outline->calls.at[call].entry);
		frame->function = binary_demangle(reading->binary, name ?: "??");
		frame->caller = caller_frame(reading, call);
	}
	return frame;
}

static const struct source_frame *caller_frame(struct reading *reading, uint32_t call)
{
	const struct source_frame *frame;
	if (recall(reading, FRAME_OF_CALLER, call, &frame))
		return frame;
	const struct inlined_call *site = &reading->unit->inlines.outline->calls.at[call];
	return remember(reading, FRAME_OF_CALLER, call,
			make_frame(reading, site->parent, site->file, site->line));
}

static const struct source_frame *frame_at(struct reading *reading, uint64_t address)
{
	const struct source_frame *frame = nullptr;
	if (recall(reading, FRAME_AT_ADDRESS, address, &frame))
		return frame;
	read_unit(reading);
	struct source_unit *unit = reading->unit;
	uint32_t call = inlines_find(&unit->inlines, address);
	const struct line_row *row =
		reading->with_lines ? line_table_find(&unit->lines, address) : nullptr;
	if (row)
		frame = make_frame(reading, call, row->file, row->line);
	else if (call != NO_CALL)
		frame = make_frame(reading, call, UINT64_MAX, 0);
	return remember(reading, FRAME_AT_ADDRESS, address, frame);
}

/* Its value is the index of the unit. null if no unit has the offset. */
static const struct range *find_unit(const struct reading *reading, uint64_t offset,
				     uint64_t *address)
{
	if (!binary_address(reading->binary, offset, address))
		return nullptr;
	return range_index_find(&reading->sources->dwarf->by_code, *address);
}

static const struct source_frame *answer_one(struct reading reading, uint64_t offset)
{
	uint64_t address;
	const struct range *range = find_unit(&reading, offset, &address);
	if (!range)
		return nullptr;
	reading.unit = unit_at_index(reading.sources, range->value);
	HOLD(&reading.unit->lock);
	return frame_at(&reading, address);
}

struct batch {
	struct reading reading; /* has no unit */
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
	uint64_t index = question->key;
	struct reading reading = batch->reading;
	reading.unit = unit_at_index(reading.sources, index);
	HOLD(&reading.unit->lock);
	for (uint64_t address; question < end && question->key == index; question++)
		if (binary_address(reading.binary, batch->offsets[question->value], &address))
			batch->frames[question->value] = frame_at(&reading, address);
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
		ret[i] = nullptr;
	if (!count || !binary_prepare_units(binary, !inlines_only))
		return;
	struct batch batch = { { binary, sources_part(binary), !inlines_only }, offsets, ret };
	if (count == 1) {
		*ret = answer_one(batch.reading, *offsets);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		uint64_t address;
		const struct range *range = find_unit(&batch.reading, offsets[i], &address);
		if (range)
			vec_push(&batch.questions, (struct ranked){ range->value, i });
	}
	group_questions(&batch);
	workers_run(batch.groups.len, answer_group, &batch);
	vec_release(&batch.questions);
	vec_release(&batch.groups);
}

const struct source_frame *binary_source(struct binary *binary, uint64_t offset)
{
	const struct source_frame *frame;
	binary_sources(binary, &offset, 1, false, &frame);
	return frame;
}

bool binary_has_source(struct binary *binary)
{
	const struct elf_file *file = binary_debug_file(binary);
	return file && file->has_dwarf;
}
