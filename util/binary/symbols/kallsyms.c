#include "util/binary/symbols/kallsyms.h"

#include "util/binary/symbols/listing.h"

enum {
	BLOCK_SIZE = 8192, /* about 180 lines */
	KERNEL_PAGE = 4096,
	LONGEST_LINE = 1024, /* a kernel allows 512 bytes for a name */
};

/* The lines that start in one stretch of the text. */
struct block {
	_Atomic uint64_t first_address; /* 0 until it is read */
	struct once parsed;
	struct symbol_table *table;
};

struct kallsyms {
	struct blob text;
	char line_end;
	size_t kernel_size;   /* no later line is the kernel's own */
	size_t modules_start; /* no earlier line is a module's */
	uint64_t shift;
	size_t block_size;
	VEC(struct block) blocks;
};

struct entry {
	uint64_t address;
	char type;
	struct cursor name, module; /* the module is in brackets, or empty */
};

static bool parse_entry(struct cursor line, struct entry *ret)
{
	ret->address = listing_hex(&line);
	ret->type = cursor_u8(&line);
	listing_skip_blanks(&line);
	size_t length = line.left;
	if (length && line.at[length - 1] == ']')
		for (length = 0; length < line.left && !is_blank(line.at[length]);)
			length++;
	ret->name = cursor_split(&line, length);
	listing_skip_blanks(&line);
	ret->module = line;
	/* Arm's $x and $d only say what kind of bytes follow. */
	return !line.overrun && length && *ret->name.at != '$';
}

static struct cursor text_from(const struct kallsyms *kallsyms, size_t position)
{
	return cursor_over(kallsyms->text.bytes + position, kallsyms->text.size - position);
}

static bool next_entry(const struct kallsyms *kallsyms, struct cursor *text, struct entry *ret)
{
	return parse_entry(listing_line(text, kallsyms->line_end), ret);
}

struct landmark {
	size_t position;
	uint64_t address; /* UINT64_MAX if the line is not one of the kernel's own */
};

/* The first line that starts at or after a position. */
static struct landmark line_from(const struct kallsyms *kallsyms, size_t position)
{
	uint8_t bytes[2 * LONGEST_LINE];
	size_t first = position ? position - 1 : 0;
	struct cursor text =
		cursor_over(bytes, blob_copy(kallsyms->text, first, sizeof(bytes), bytes));
	if (position)
		listing_line(&text, kallsyms->line_end);
	struct landmark line = { first + (text.at - bytes), UINT64_MAX };
	struct entry entry;
	if (next_entry(kallsyms, &text, &entry) && !entry.module.left)
		line.address = entry.address;
	return line;
}

static bool has_addresses(const struct kallsyms *kallsyms)
{
	/* Per-CPU variables come first, and only the first few of those are at 0. */
	struct cursor text = text_from(kallsyms, 0);
	struct entry entry;
	for (int i = 0; i < 64 && text.left; i++)
		if (next_entry(kallsyms, &text, &entry) && entry.address)
			return true;
	return false;
}

struct kallsyms *kallsyms_create(struct blob text, bool in_order)
{
	AUTO(kallsyms_drop) struct kallsyms *kallsyms = xcalloc(1, sizeof(*kallsyms));
	*kallsyms = (struct kallsyms){ text, .kernel_size = text.size, .block_size = text.size };
	kallsyms->line_end = listing_line_end(cursor_over(text.bytes, text.size));
	if (!has_addresses(kallsyms))
		return nullptr;
	if (in_order) {
		size_t end = PARTITION_POINT(text.size, position,
					     line_from(kallsyms, position).address != UINT64_MAX);
		kallsyms->kernel_size = kallsyms->modules_start = line_from(kallsyms, end).position;
		kallsyms->block_size = BLOCK_SIZE;
	}
	vec_resize(&kallsyms->blocks, howmany(kallsyms->kernel_size, kallsyms->block_size));
	return STEAL(kallsyms);
}

void kallsyms_destroy(struct kallsyms *kallsyms)
{
	vec_for_each(block, &kallsyms->blocks)
		symbol_table_drop(&block->table);
	vec_release(&kallsyms->blocks);
	blob_release(&kallsyms->text);
	free(kallsyms);
}

static bool text_is(struct cursor text, const char *string)
{
	return text.left == strlen(string) && !memcmp(text.at, string, text.left);
}

bool kallsyms_anchor(struct kallsyms *kallsyms, const char *name, uint64_t address)
{
	struct cursor text = cursor_over(kallsyms->text.bytes, kallsyms->kernel_size);
	for (struct entry entry; text.left;) {
		if (next_entry(kallsyms, &text, &entry) && text_is(entry.name, name)) {
			kallsyms->shift = address - entry.address;
			blob_park(kallsyms->text);
			return true;
		}
	}
	return false;
}

static void add_entry(struct symbol_table *table, const struct entry *entry)
{
	char *name = arena_strndup(&table->names, (const char *)entry->name.at, entry->name.left);
	vec_push(&table->symbols, (struct symbol){ .start = entry->address, .name = name });
}

/*
 * A symbol reaches to the next; the last, to `end` or else about a page. Of those at one address
 * only the last has a size, and so it is the one that perf shows.
 */
static void finish_table(struct symbol_table *table, uint64_t end, uint64_t shift)
{
	symbol_table_sort(table);
	struct symbol *symbols = table->symbols.at;
	size_t count = table->symbols.len, kept = 0;
	if (count && end == UINT64_MAX)
		end = roundup(symbols[count - 1].start, KERNEL_PAGE) + KERNEL_PAGE;
	for (size_t i = 0; i < count; i++) {
		uint64_t next = i + 1 < count ? symbols[i + 1].start : end;
		if (next > symbols[i].start)
			symbols[kept++] =
				(struct symbol){ symbols[i].start + shift, next - symbols[i].start,
						 symbols[i].name };
	}
	table->symbols.len = kept;
}

static void read_range(const struct kallsyms *kallsyms, size_t from, size_t to,
		       struct symbol_table *table)
{
	from = line_from(kallsyms, from).position;
	struct landmark end = line_from(kallsyms, MIN(to, kallsyms->kernel_size));
	size_t size = MAX(end.position, from) - from;
	AUTO_FREE uint8_t *bytes = xmalloc(size);
	struct cursor text = cursor_over(bytes, blob_copy(kallsyms->text, from, size, bytes));
	for (struct entry entry; text.left;)
		if (next_entry(kallsyms, &text, &entry) && !entry.module.left)
			add_entry(table, &entry);
	finish_table(table, end.address, kallsyms->shift);
}

void kallsyms_read_kernel(const struct kallsyms *kallsyms, struct symbol_table *table)
{
	read_range(kallsyms, 0, kallsyms->kernel_size, table);
}

static uint64_t first_address(struct kallsyms *kallsyms, size_t index)
{
	_Atomic uint64_t *address = &kallsyms->blocks.at[index].first_address;
	if (index && !*address)
		*address = line_from(kallsyms, index * kallsyms->block_size).address;
	return *address;
}

const struct symbol *kallsyms_find(struct kallsyms *kallsyms, uint64_t address)
{
	size_t after = PARTITION_POINT(kallsyms->blocks.len, i,
				       first_address(kallsyms, i) <= address - kallsyms->shift);
	if (!after)
		return nullptr;
	struct block *block = &kallsyms->blocks.at[after - 1];
	if (once_begin(&block->parsed)) {
		block->table = xcalloc(1, sizeof(*block->table));
		read_range(kallsyms, (after - 1) * kallsyms->block_size,
			   after * kallsyms->block_size, block->table);
		once_end(&block->parsed);
	}
	return symbol_table_find(block->table, address);
}

uint64_t kallsyms_read_module(const struct kallsyms *kallsyms, const char *module,
			      struct symbol_table *table)
{
	AUTO_FREE char *tag = xasprintf("[%s]", module);
	uint64_t start = UINT64_MAX;
	struct cursor text = text_from(kallsyms, kallsyms->modules_start);
	for (const uint8_t *found; (found = memmem(text.at, text.left, tag, strlen(tag)));) {
		const uint8_t *before = memrchr(text.at, kallsyms->line_end, found - text.at);
		cursor_take(&text, before ? before + 1 - text.at : 0, 1);
		struct entry entry;
		if (!next_entry(kallsyms, &text, &entry) || !text_is(entry.module, tag) ||
		    !strchr("tTwW", entry.type))
			continue;
		add_entry(table, &entry);
		start = MIN(start, entry.address & -(uint64_t)KERNEL_PAGE);
	}
	finish_table(table, UINT64_MAX, -start);
	return table->symbols.len ? start : 0;
}
