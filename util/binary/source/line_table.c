#include "util/binary/source/line_table.h"

#include "util/base/text.h"

struct line_program {
	struct line_table *table;
	const struct unit *unit;
	struct dwarf_format format;
	uint8_t instruction_size, line_range, opcode_base;
	int8_t line_base;
	const uint8_t *operand_counts;
};

/* Since DWARF 5 a list of directories or files starts with the format of its entries. */
static void read_described_list(const struct line_program *program, struct cursor *c, bool of_files)
{
	uint8_t fields = cursor_u8(c);
	const struct cursor format = *c;
	for (int i = 0; i < 2 * fields; i++)
		read_unsigned(c);
	for (uint64_t count = read_unsigned(c); count && fields && !c->overrun; count--) {
		/* Some forms take no bytes. */
		if (count > c->left)
			cursor_take(c, count, 1);
		struct line_file entry = { .name = "" };
		struct cursor next = format;
		for (int i = 0; i < fields; i++) {
			uint64_t meaning = read_unsigned(&next);
			struct form form = form_describe(read_unsigned(&next), program->format);
			struct form_value value = form_read(c, form, program->format);
			if (meaning == DW_LNCT_path)
				entry.name = unit_string(program->unit, value) ?: "";
			else if (meaning == DW_LNCT_directory_index)
				entry.directory = value.number;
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
static bool read_header(struct line_program *program, struct cursor *c)
{
	program->format.version = cursor_u16(c);
	if (program->format.version < 2 || program->format.version > 5)
		return false;
	if (program->format.version >= 5)
		cursor_take(c, 2, 1); /* the sizes of an address and of a segment */
	struct cursor header = cursor_split(c, read_word(c, program->format.offset_size));
	program->instruction_size = cursor_u8(&header);
	/* Operations in an instruction, since DWARF 4; and whether rows start as statements. */
	cursor_take(&header, program->format.version >= 4 ? 2 : 1, 1);
	program->line_base = (int8_t)cursor_u8(&header);
	program->line_range = cursor_u8(&header);
	program->opcode_base = cursor_u8(&header);
	program->operand_counts = cursor_take(&header, program->opcode_base - 1, 1);
	if (program->format.version >= 5) {
		read_described_list(program, &header, false);
		read_described_list(program, &header, true);
	} else {
		read_old_lists(program->table, &header,
			       unit_string(program->unit, program->unit->directory));
	}
	return !header.overrun && program->line_range;
}

struct line_state {
	struct line_row row;
	size_t first_row; /* of the sequence */
};

/* Of the rows at one address, the last describes the code. A new column makes no row. */
static inline void add_row(struct line_table *table, const struct line_state *state)
{
	if (table->rows.len > state->first_row) {
		struct line_row *last = vec_last(&table->rows);
		if (last->address == state->row.address) {
			*last = state->row;
			return;
		}
		if (last->line == state->row.line && last->file == state->row.file)
			return;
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

void line_table_read(struct line_table *table, const struct unit *unit)
{
	if (unit->line_table == NO_LINE_TABLE)
		return;
	struct line_program program = { table, unit, unit->format };
	struct cursor section =
		section_from(debug_section_read(unit->sections, DEBUG_LINE), unit->line_table);
	struct cursor c = cursor_split(&section, read_length(&section, &program.format));
	if (read_header(&program, &c))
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
		return nullptr;
	const struct line_row *rows = &table->rows.at[(uint32_t)sequence->value];
	size_t after = PARTITION_POINT(sequence->value >> 32, i, rows[i].address <= address);
	return after ? &rows[after - 1] : nullptr;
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
	struct line_file *entry = file < table->files.len ? &table->files.at[file] : nullptr;
	if (!entry || !*entry->name)
		return nullptr;
	if (!entry->path) {
		AUTO_TEXT struct text path = {};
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
