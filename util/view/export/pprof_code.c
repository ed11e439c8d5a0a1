#include "util/view/export/pprof_code.h"

#include "util/analysis/places.h"
#include "util/binary/contents.h"
#include "util/view/raw/values.h"

/*
 * A file lies elsewhere in each process. Here it gets one made-up range, whose size is the same in
 * every export, since pprof merges only mappings of one size. The program's range starts where it
 * was linked, since `go tool pprof` disassembles only code that has not moved.
 */
constexpr uint64_t FILE_RANGE = UINT64_C(1) << 36;
constexpr uint64_t SMALLEST_PAGE = 4096;
constexpr uint64_t PLACEHOLDER_FUNCTIONS = UINT64_C(1) << 32;

struct code_writer {
	struct pprof_file *file;
	const struct machine *machine;
	bool inlines;
	uint32_t program;	  /* a dso, or DSO_UNKNOWN */
	Pprof__Mapping *mappings; /* by dso; the id is 0 while it has no location */
	struct keymap functions;  /* by their strings */
	struct keymap known;	  /* from the addresses of those strings to a function's id */
	VEC(Pprof__Line) lines;
	VEC(Pprof__Line *) line_list;
};

static void code_writer_release(struct code_writer *writer)
{
	free(writer->mappings);
	keymap_release(&writer->functions);
	keymap_release(&writer->known);
	vec_release(&writer->lines);
	vec_release(&writer->line_list);
}

static void write_function(struct pprof_file *file, uint64_t id, const uint64_t *strings)
{
	Pprof__Function function = PPROF__FUNCTION__INIT;
	function.id = id;
	function.name = (int64_t)strings[0];
	function.linkage_name = (int64_t)strings[1];
	function.file = (int64_t)strings[2];
	Pprof__Profile part = PPROF__PROFILE__INIT;
	part.functions = (Pprof__Function *[]){ &function };
	part.n_functions = 1;
	pprof_file_add(file, &part);
}

static void write_location(struct pprof_file *file, Pprof__Location *location)
{
	Pprof__Profile part = PPROF__PROFILE__INIT;
	part.locations = &location;
	part.n_locations = 1;
	pprof_file_add(file, &part);
}

static void add_line(struct code_writer *writer, const char *name, const char *linkage_name,
		     const struct source_frame *source)
{
	const char *path = source ? source->file : nullptr;
	uint64_t *id = keymap_at(&writer->known,
				 KEY((uintptr_t)name, (uintptr_t)linkage_name, (uintptr_t)path));
	if (!*id) {
		uint64_t strings[3];
		strings[0] = pprof_file_string(writer->file, name);
		strings[1] = pprof_file_string(writer->file, linkage_name);
		strings[2] = pprof_file_string(writer->file, path);
		uint32_t count = writer->functions.len;
		*id = 1 + keymap_add(&writer->functions, strings);
		if (*id > count)
			write_function(writer->file, *id, strings);
	}
	Pprof__Line line = PPROF__LINE__INIT;
	line.function_id = *id;
	line.number = path ? source->line : 0;
	vec_push(&writer->lines, line);
}

static void find_lines(struct code_writer *writer, struct place place,
		       const struct source_frame *source)
{
	struct binary *binary = place_binary(writer->machine, place);
	const struct symbol *symbol = binary_symbol(binary, place.offset);
	writer->lines.len = writer->line_list.len = 0;
	for (; source && source->caller; source = source->caller)
		if (writer->inlines && symbol)
			add_line(writer, source->function ?: "??", nullptr, source);
	if (symbol) {
		/* pprof rewrites a name that equals its linkage name, so only a mangled one is
		 * given. */
		const char *name = binary_symbol_name(binary, symbol);
		add_line(writer, name, strcmp(name, symbol->name) ? symbol->name : nullptr, source);
	}
	vec_for_each(line, &writer->lines)
		vec_push(&writer->line_list, line);
}

static bool has_addresses(const struct dso *dso)
{
	return dso->kind == BINARY_KERNEL || dso->kind == BINARY_JIT;
}

/* Readers take a mapping to start where the file's code does, as a real one would. */
static GElf_Phdr code_segment(struct binary *binary)
{
	Elf *elf = binary_elf(binary);
	GElf_Phdr segment;
	for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			return segment;
	return (GElf_Phdr){};
}

/* Widens the binary's mapping to hold the place. */
static Pprof__Mapping *map_place(struct code_writer *writer, struct place place)
{
	Pprof__Mapping *mapping = &writer->mappings[place.dso];
	bool as_recorded = has_addresses(machine_dso(writer->machine, place.dso));
	if (!mapping->id) {
		pprof__mapping__init(mapping);
		mapping->id = place.dso;
		GElf_Phdr code = code_segment(place_binary(writer->machine, place));
		bool as_linked = place.dso == writer->program && code.p_type == PT_LOAD &&
				 code.p_vaddr < FILE_RANGE;
		uint64_t start =
			as_linked ? code.p_vaddr & -SMALLEST_PAGE : (place.dso + 1) * FILE_RANGE;
		mapping->file_offset = code.p_offset & -SMALLEST_PAGE;
		mapping->start = as_recorded ? place.offset : start;
		mapping->end = as_recorded ? place.offset : mapping->start + FILE_RANGE;
	}
	if (as_recorded) {
		mapping->file_offset = mapping->start = MIN(mapping->start, place.offset);
		mapping->end = MAX(mapping->end, place.offset + 1);
	}
	return mapping;
}

static void add_location(struct code_writer *writer, uint64_t id, struct place place,
			 const struct source_frame *source)
{
	find_lines(writer, place, source);
	Pprof__Location location = PPROF__LOCATION__INIT;
	location.id = id;
	location.address = place.offset;
	location.lines = writer->line_list.at;
	location.n_lines = writer->line_list.len;
	if (place.dso != DSO_UNKNOWN) {
		Pprof__Mapping *mapping = map_place(writer, place);
		location.mapping_id = mapping->id;
		location.address += mapping->start - mapping->file_offset;
		mapping->has_functions |= location.n_lines > 0;
		mapping->has_files = mapping->has_lines |= source && source->file;
		mapping->has_inlines = mapping->has_lines && writer->inlines;
	}
	write_location(writer->file, &location);
}

static bool is_program(const struct dso *dso)
{
	return dso->kind == BINARY_ELF && !strstr(dso->name, ".so");
}

static void write_mapping(struct code_writer *writer, Pprof__Mapping *mapping)
{
	const struct dso *dso = machine_dso(writer->machine, mapping->id);
	const struct build_id *build_id = &binary_origin(dso->binary)->build_id;
	AUTO_TEXT struct text hex = {};
	text_add_hex_bytes(&hex, build_id->bytes, build_id->size, "");
	mapping->path =
		pprof_file_string(writer->file, dso->kind == BINARY_KERNEL ? dso->name : dso->path);
	mapping->build_id = pprof_file_string(writer->file, text_string(&hex));
	Pprof__Profile part = PPROF__PROFILE__INIT;
	part.mappings = &mapping;
	part.n_mappings = 1;
	pprof_file_add(writer->file, &part);
}

/* The program with most locations. */
static uint32_t find_program(const struct dsos *dsos, const struct keymap *places)
{
	AUTO_FREE uint32_t *counts = xcalloc(dsos->len, sizeof(*counts));
	for (uint32_t id = 0; id < places->len; id++)
		counts[places_get(places, id).dso]++;
	uint32_t program = counts[DSO_UNKNOWN] = 0;
	for (uint32_t dso = 1; dso < dsos->len; dso++)
		if (counts[dso] > counts[program] && is_program(&dsos->at[dso]))
			program = dso;
	return program;
}

/* Readers take the first mapping for the program's. */
static void write_mappings(struct code_writer *writer)
{
	if (writer->program)
		write_mapping(writer, &writer->mappings[writer->program]);
	for (uint32_t dso = 1; dso < writer->machine->dsos.len; dso++)
		if (writer->mappings[dso].id && dso != writer->program)
			write_mapping(writer, &writer->mappings[dso]);
}

void pprof_add_code(struct pprof_file *file, const struct machine *machine,
		    const struct keymap *places, bool inlines)
{
	AUTO(code_writer_release)
	struct code_writer writer = {
		.file = file,
		.machine = machine,
		.inlines = inlines,
		.program = find_program(&machine->dsos, places),
		.mappings = xcalloc(machine->dsos.len, sizeof(*writer.mappings)),
		.functions = KEYMAP(3, 0),
		.known = KEYMAP(3, 1),
	};
	AUTO_FREE const struct source_frame **sources = xcalloc(places->len, sizeof(*sources));
	places_load_symbols(machine, places);
	places_find_sources(machine, places, false, sources);
	for (uint32_t id = 0; id < places->len; id++)
		add_location(&writer, id + 1, places_get(places, id), sources[id]);
	write_mappings(&writer);
}

void pprof_add_placeholder(struct pprof_file *file, uint64_t id, const char *name)
{
	Pprof__Line line = PPROF__LINE__INIT;
	line.function_id = PLACEHOLDER_FUNCTIONS + id;
	write_function(file, line.function_id, KEY(pprof_file_string(file, name), 0, 0));
	Pprof__Location location = PPROF__LOCATION__INIT;
	location.id = id;
	location.lines = (Pprof__Line *[]){ &line };
	location.n_lines = 1;
	write_location(file, &location);
}
