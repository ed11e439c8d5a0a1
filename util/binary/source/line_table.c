#include "util/binary/source/line_table.h"

#include <dwarf.h>

#include "util/base/text.h"

struct line_program {
	struct line_table *table;
	const struct line_sections *sections;
	bool wide; /* offsets have 64 bits */
	uint16_t version;
	uint8_t instruction_size, line_range, opcode_base;
	int8_t line_base;
	const uint8_t *operand_counts;
};

/* Gives the number of bits read through `bits`. */
static inline uint64_t read_leb(struct cursor *c, unsigned int *bits)
{
	uint64_t value = 0;
	uint8_t byte;
	*bits = 0;
	do {
		byte = cursor_u8(c);
		if (*bits < 64) {
			value |= (uint64_t)(byte & 0x7f) << *bits;
			*bits += 7;
		}
	} while (byte & 0x80);
	return value;
}

static inline uint64_t read_unsigned(struct cursor *c)
{
	unsigned int bits;
	return read_leb(c, &bits);
}

static inline uint64_t read_signed(struct cursor *c)
{
	unsigned int bits;
	uint64_t value = read_leb(c, &bits);
	return bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value;
}

static uint64_t read_offset(const struct line_program *program, struct cursor *c)
{
	return program->wide ? cursor_u64(c) : cursor_u32(c);
}

static const char *string_at(struct cursor strings, uint64_t offset)
{
	cursor_take(&strings, offset, 1);
	return cursor_string(&strings);
}

struct field {
	const char *string;
	uint64_t number;
};

static struct field read_field(const struct line_program *program, struct cursor *c, uint64_t form)
{
	const struct line_sections *sections = program->sections;
	switch (form) {
	case DW_FORM_string:
		return (struct field){ cursor_string(c) };
	case DW_FORM_line_strp:
		return (struct field){ string_at(sections->line_strings, read_offset(program, c)) };
	case DW_FORM_strp:
		return (struct field){ string_at(sections->strings, read_offset(program, c)) };
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		return (struct field){ string_at(sections->alt_strings, read_offset(program, c)) };
	case DW_FORM_udata:
		return (struct field){ "", read_unsigned(c) };
	case DW_FORM_data1:
		return (struct field){ "", cursor_u8(c) };
	case DW_FORM_data2:
		return (struct field){ "", cursor_u16(c) };
	case DW_FORM_data4:
		return (struct field){ "", cursor_u32(c) };
	case DW_FORM_data8:
		return (struct field){ "", cursor_u64(c) };
	case DW_FORM_data16:
		cursor_take(c, 16, 1);
		return (struct field){ "" };
	case DW_FORM_block:
		cursor_take(c, read_unsigned(c), 1);
		return (struct field){ "" };
	default:
		cursor_take(c, UINT64_MAX, 1);
		return (struct field){ "" };
	}
}

/* Since DWARF 5 a list of directories or files starts with the format of its entries. */
static void read_described_list(const struct line_program *program, struct cursor *c, bool of_files)
{
	uint8_t fields = cursor_u8(c);
	const struct cursor format = *c;
	for (int i = 0; i < 2 * fields; i++)
		read_unsigned(c);
	for (uint64_t count = read_unsigned(c); count && fields && !c->overrun; count--) {
		struct line_file entry = { .name = "" };
		struct cursor next = format;
		for (int i = 0; i < fields; i++) {
			uint64_t meaning = read_unsigned(&next);
			struct field field = read_field(program, c, read_unsigned(&next));
			if (meaning == DW_LNCT_path)
				entry.name = field.string;
			else if (meaning == DW_LNCT_directory_index)
				entry.directory = field.number;
		}
		if (of_files)
			vec_push(&program->table->files, entry);
		else
			vec_push(&program->table->directories, entry.name);
	}
}

static void read_old_lists(struct line_table *table, struct cursor *c, const char *first_directory)
{
	vec_push(&table->directories, first_directory ?: "");
	for (const char *name; *(name = cursor_string(c));)
		vec_push(&table->directories, name);
	vec_push(&table->files, (struct line_file){ .name = "" });
	for (const char *name; *(name = cursor_string(c));) {
		vec_push(&table->files, (struct line_file){ name, read_unsigned(c) });
		read_unsigned(c); /* its time */
		read_unsigned(c); /* its size */
	}
}

/* Leaves `c` at the first opcode. */
static bool read_header(struct line_program *program, struct cursor *c, const char *directory)
{
	program->version = cursor_u16(c);
	if (program->version < 2 || program->version > 5)
		return false;
	if (program->version >= 5)
		cursor_take(c, 2, 1); /* the sizes of an address and of a segment */
	struct cursor header = cursor_split(c, read_offset(program, c));
	program->instruction_size = cursor_u8(&header);
	/* Operations in an instruction, since DWARF 4; and whether rows start as statements. */
	cursor_take(&header, program->version >= 4 ? 2 : 1, 1);
	program->line_base = (int8_t)cursor_u8(&header);
	program->line_range = cursor_u8(&header);
	program->opcode_base = cursor_u8(&header);
	program->operand_counts = cursor_take(&header, program->opcode_base - 1, 1);
	if (program->version >= 5) {
		read_described_list(program, &header, false);
		read_described_list(program, &header, true);
	} else {
		read_old_lists(program->table, &header, directory);
	}
	return !header.overrun && program->line_range;
}

struct line_state {
	struct line_row row;
	size_t first_row; /* of the sequence */
};

/* Of the rows at one address, the last describes the code. */
static inline void add_row(struct line_table *table, const struct line_state *state)
{
	if (table->rows.len > state->first_row) {
		struct line_row *last = vec_last(&table->rows);
		if (last->address == state->row.address) {
			*last = state->row;
			return;
		}
	}
	vec_push(&table->rows, state->row);
}

static void end_sequence(struct line_table *table, struct line_state *state)
{
	uint64_t count = table->rows.len - state->first_row;
	uint64_t start = count ? table->rows.at[state->first_row].address : 0;
	if (is_discarded_code(start) || table->rows.len > UINT32_MAX)
		table->rows.len = state->first_row;
	else
		vec_push(&table->sequences.ranges,
			 (struct range){ start, state->row.address,
					 count << 32 | state->first_row });
	*state = (struct line_state){ { .file = 1, .line = 1 }, table->rows.len };
}

static void run_extended(struct line_table *table, struct cursor c, struct line_state *state)
{
	uint8_t opcode = cursor_u8(&c);
	if (opcode == DW_LNE_end_sequence)
		end_sequence(table, state);
	else if (opcode == DW_LNE_set_address)
		state->row.address = c.left == 4 ? cursor_u32(&c) : cursor_u64(&c);
}

static void run(const struct line_program *program, struct cursor c)
{
	/* What each special opcode adds, worked out once since it takes a division. */
	uint16_t address_steps[256];
	int16_t line_steps[256];
	for (int opcode = program->opcode_base; opcode < 256; opcode++) {
		int step = opcode - program->opcode_base;
		address_steps[opcode] = step / program->line_range * program->instruction_size;
		line_steps[opcode] = program->line_base + step % program->line_range;
	}
	struct line_state state = { { .file = 1, .line = 1 } };
	while (c.left) {
		uint8_t opcode = cursor_u8(&c);
		if (opcode >= program->opcode_base) {
			state.row.address += address_steps[opcode];
			state.row.line += line_steps[opcode];
			add_row(program->table, &state);
			continue;
		}
		switch (opcode) {
		case 0:
			run_extended(program->table, cursor_split(&c, read_unsigned(&c)), &state);
			break;
		case DW_LNS_copy:
			add_row(program->table, &state);
			break;
		case DW_LNS_advance_pc:
			state.row.address += read_unsigned(&c) * program->instruction_size;
			break;
		case DW_LNS_advance_line:
			state.row.line += read_signed(&c);
			break;
		case DW_LNS_set_file:
			state.row.file = read_unsigned(&c);
			break;
		case DW_LNS_const_add_pc:
			state.row.address += address_steps[255];
			break;
		case DW_LNS_fixed_advance_pc:
			state.row.address += cursor_u16(&c);
			break;
		default:
			for (int i = 0; i < program->operand_counts[opcode - 1]; i++)
				read_unsigned(&c);
		}
	}
}

void line_table_read(struct line_table *table, const struct line_sections *sections,
		     uint64_t offset, const char *compiler_directory)
{
	struct line_program program = { table, sections };
	struct cursor section = sections->lines;
	cursor_take(&section, offset, 1);
	uint64_t length = cursor_u32(&section);
	program.wide = length == UINT32_MAX;
	struct cursor c = cursor_split(&section, program.wide ? cursor_u64(&section) : length);
	if (read_header(&program, &c, compiler_directory))
		run(&program, c);
	range_index_finish(&table->sequences);
}

void line_table_release(struct line_table *table)
{
	vec_release(&table->directories);
	vec_release(&table->files);
	vec_release(&table->rows);
	range_index_release(&table->sequences);
	arena_release(&table->paths);
}

const struct line_row *line_table_find(const struct line_table *table, uint64_t address)
{
	const struct range *sequence = range_index_find(&table->sequences, address);
	if (!sequence)
		return NULL;
	const struct line_row *rows = &table->rows.at[(uint32_t)sequence->value];
	size_t after = PARTITION_POINT(sequence->value >> 32, i, rows[i].address <= address);
	return after ? &rows[after - 1] : NULL;
}

/* As the shell's cd would: an absolute name starts again. */
static void join(struct text *path, const char *name)
{
	if (*name == '/')
		path->len = 0;
	else if (path->len && *name && *vec_last(path) != '/')
		text_putc(path, '/');
	text_puts(path, name);
}

const char *line_table_path(struct line_table *table, uint64_t file)
{
	struct line_file *entry = file < table->files.len ? &table->files.at[file] : NULL;
	if (!entry || !*entry->name)
		return NULL;
	if (!entry->path) {
		AUTO_TEXT struct text path = { 0 };
		if (entry->directory < table->directories.len) {
			join(&path, table->directories.at[0]);
			if (entry->directory)
				join(&path, table->directories.at[entry->directory]);
		}
		join(&path, entry->name);
		entry->path = arena_strdup(&table->paths, text_string(&path));
	}
	return entry->path;
}
