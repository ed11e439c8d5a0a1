#include "util/binary/dwarf/unit_list.h"

enum {
	LONGEST_LENGTH = 12,	/* the bytes that a unit's length can take */
	PIECE_SIZE = 128 << 10, /* is decompressed at a time, and stays in the CPU's cache */
	MOST_MAPPED = 4 << 20,	/* of .debug_info, while its units are listed */
};

struct unit_scan {
	struct unpacker *unpacker; /* null if the section is in memory */
	VEC(uint8_t) window;
	struct cursor unread; /* of the section, or of the window */
	uint64_t offset;      /* of that, in the section */
	struct entry_reader reader;
};

static struct unit_scan *scan_create(const struct debug_sections *sections)
{
	struct unit_scan *scan = xcalloc(1, sizeof(*scan));
	if (sections->of[DEBUG_INFO])
		scan->unpacker = elf_file_stream(sections->file, sections->of[DEBUG_INFO]);
	if (scan->unpacker)
		scan->unread.swap = sections->file->swap;
	else
		scan->unread = debug_section_read(sections, DEBUG_INFO);
	return scan;
}

static void scan_destroy(struct unit_scan *scan)
{
	if (!scan)
		return;
	unpacker_drop(&scan->unpacker);
	vec_release(&scan->window);
	entry_reader_release(&scan->reader);
	free(scan);
}

/* Makes `size` bytes unread, if there are so many. The window grows only as they come. */
static void scan_fill(struct unit_scan *scan, size_t size)
{
	if (!scan->unpacker || scan->unread.left >= size)
		return;
	if (scan->unread.left)
		memmove(scan->window.at, scan->unread.at, scan->unread.left);
	scan->window.len = scan->unread.left;
	for (size_t made = 1; made && scan->window.len < size; scan->window.len += made) {
		vec_reserve(&scan->window, PIECE_SIZE);
		made = unpacker_read(scan->unpacker, scan->window.at + scan->window.len,
				     PIECE_SIZE);
	}
	scan->unread = (struct cursor){ scan->window.at, scan->window.len, scan->unread.swap };
}

/* Empty after the last unit. */
static struct cursor scan_next(struct unit_scan *scan)
{
	scan_fill(scan, LONGEST_LENGTH);
	uint32_t size = unit_size(scan->unread);
	scan_fill(scan, size);
	return cursor_split(&scan->unread, MIN(size, scan->unread.left));
}

static void end_list(struct unit_list *list)
{
	struct unit_scan *scan = STEAL(list->scan);
	list->is_whole = true;
	list->is_damaged = scan->unpacker && unpacker_is_damaged(scan->unpacker);
	scan_destroy(scan);
}

static void list_next(struct unit_list *list)
{
	struct unit_scan *scan = list->scan = list->scan ?: scan_create(&list->sections);
	struct cursor bytes = scan_next(scan);
	if (!bytes.left) {
		end_list(list);
		return;
	}
	struct listed_unit *listed = arena_new(&list->arena, struct listed_unit);
	listed->list = list;
	listed->unit = (struct unit){ &list->sections, list->skeleton, scan->offset };
	unit_read(&listed->unit, bytes, &scan->reader, &list->arena);
	vec_push(&list->units, listed);
	scan->offset += bytes.left;
	if (scan->unpacker) {
		outline_read(&listed->outline, &listed->unit, bytes, &scan->reader);
		listed->outlined.done = true;
	} else if (scan->offset / MOST_MAPPED != listed->unit.offset / MOST_MAPPED) {
		blob_park(list->sections.file->blob);
	}
}

struct listed_unit *unit_list_find(struct unit_list *list, uint64_t offset)
{
	HOLD(&list->lock);
	while (!list->is_whole && (!list->scan || list->scan->offset <= offset))
		list_next(list);
	struct listed_unit *const *units = list->units.at;
	size_t after = PARTITION_POINT(list->units.len, i, units[i]->unit.offset <= offset);
	struct listed_unit *listed = after ? units[after - 1] : nullptr;
	return listed && offset - listed->unit.offset < listed->unit.size ? listed : nullptr;
}

void unit_list_read_all(struct unit_list *list)
{
	unit_list_find(list, UINT64_MAX);
}

const struct outline *listed_unit_outline(struct listed_unit *listed)
{
	if (once_begin(&listed->outlined)) {
		const struct unit *unit = &listed->unit;
		struct cursor rest =
			section_from(debug_section_read(unit->sections, DEBUG_INFO), unit->offset);
		AUTO(entry_reader_release) struct entry_reader reader = {};
		outline_read(&listed->outline, unit, cursor_split(&rest, unit->size), &reader);
		once_end(&listed->outlined);
	}
	return &listed->outline;
}

void unit_list_release(struct unit_list *list)
{
	vec_for_each(listed, &list->units)
		outline_release(&(*listed)->outline);
	vec_release(&list->units);
	arena_release(&list->arena);
	scan_destroy(list->scan);
}
