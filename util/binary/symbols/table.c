#include "util/binary/symbols/table.h"

#include "util/base/sort.h"
#include "util/binary/part.h"
#include "util/binary/symbols/demangle.h"
#include "util/binary/symbols/jit.h"
#include "util/binary/symbols/kernel.h"

enum {
	/* Assembly code can have symbols within a symbol. This many are stepped over. */
	MOST_NESTED = 8,
	SYMBOLS_PER_SIGNPOST = 4,
};

void symbol_table_destroy(struct symbol_table *table)
{
	vec_release(&table->symbols);
	vec_release(&table->signposts);
	arena_release(&table->names);
	elf_file_drop(&table->embedded);
	free(table);
}

void symbol_table_sort(struct symbol_table *table)
{
	struct symbol *symbols = table->symbols.at;
	size_t count = table->symbols.len, in_order = 1;
	while (in_order < count && symbols[in_order - 1].start <= symbols[in_order].start)
		in_order++;
	if (in_order >= count)
		return;

	size_t added = count - in_order;
	AUTO_FREE struct symbol *tail = xmemdup(symbols + in_order, added * sizeof(*tail));
	AUTO_FREE struct ranked *order = xreallocarray(nullptr, added, sizeof(*order));
	for (size_t i = 0; i < added; i++)
		order[i] = (struct ranked){ tail[i].start, i };
	sort_ranked(order, added);
	while (added) {
		if (in_order && symbols[in_order - 1].start > order[added - 1].key)
			symbols[--count] = symbols[--in_order];
		else
			symbols[--count] = tail[order[--added].value];
	}
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t place)
{
	const struct symbol *symbols = table->symbols.at;
	size_t first = 0, end = table->symbols.len;
	uint64_t post = end ? (place - symbols->start) >> table->shift : 0;
	if (end && place >= symbols->start && table->signposts.len &&
	    post < table->signposts.len - 1) {
		first = table->signposts.at[post];
		end = table->signposts.at[post + 1];
	}
	size_t after = first + PARTITION_POINT(end - first, i, symbols[first + i].start <= place);
	for (size_t i = after; i-- && after - i <= MOST_NESTED;)
		if (place - symbols[i].start < symbols[i].size)
			return &symbols[i];
	return nullptr;
}

/* A search of a whole large table would miss the CPU's cache at most of its steps. */
static void add_signposts(struct symbol_table *table)
{
	const struct symbol *symbols = table->symbols.at;
	size_t count = table->symbols.len;
	if (count < SYMBOLS_PER_SIGNPOST)
		return;
	uint64_t span = symbols[count - 1].start - symbols->start;
	while (table->shift < 63 && span >> table->shift > count / SYMBOLS_PER_SIGNPOST)
		table->shift++;
	vec_resize(&table->signposts, (span >> table->shift) + 2);
	for (size_t i = 0; i < count; i++)
		table->signposts.at[((symbols[i].start - symbols->start) >> table->shift) + 1]++;
	for (size_t i = 1; i < table->signposts.len; i++)
		table->signposts.at[i] += table->signposts.at[i - 1];
}

static struct symbol_table *load_functions(struct binary *binary)
{
	struct symbol_table *table = xcalloc(1, sizeof(*table));
	if (binary->origin.kind == BINARY_KERNEL)
		kernel_read_symbols(binary, table);
	else if (binary->origin.kind == BINARY_MODULE)
		module_read_symbols(binary, table);
	else if (binary->origin.kind == BINARY_KSYMBOL)
		vec_push(&table->symbols,
			 (struct symbol){ 0, binary->origin.size, binary->origin.path });
	else
		elf_read_functions(binary, table);
	if (binary->origin.kind == BINARY_ELF)
		add_signposts(table);
	return table;
}

DEFINE_BINARY_PART(function_part, struct symbol_table, load_functions, symbol_table_destroy)

static struct symbol_table *load_variables(struct binary *binary)
{
	struct symbol_table *table = xcalloc(1, sizeof(*table));
	elf_read_variables(binary, table);
	return table;
}

DEFINE_BINARY_PART(variable_part, struct symbol_table, load_variables, symbol_table_destroy)

static const struct symbol_table *functions(struct binary *binary)
{
	return binary->origin.kind == BINARY_JIT ? jit_symbols(binary) : function_part(binary);
}

/* Kallsyms is searched where it lies, and a whole table is made only for those who list it. */
static struct kallsyms *kallsyms_of(struct binary *binary)
{
	return binary->origin.kind == BINARY_KERNEL ? kernel_kallsyms(binary) : nullptr;
}

void binary_load_symbols(struct binary *binary)
{
	if (!kallsyms_of(binary))
		functions(binary);
}

const struct symbol *binary_symbol(struct binary *binary, uint64_t offset)
{
	if (binary->origin.kind == BINARY_JIT)
		return jit_symbol(binary, offset);
	struct kallsyms *kallsyms = kallsyms_of(binary);
	return kallsyms ? kallsyms_find(kallsyms, offset)
			: symbol_table_find(function_part(binary), offset);
}

const struct symbol *binary_variable(struct binary *binary, uint64_t address)
{
	return symbol_table_find(variable_part(binary), address);
}

const struct symbol *binary_symbols(struct binary *binary, size_t *count)
{
	const struct symbol_table *table = functions(binary);
	*count = table->symbols.len;
	return table->symbols.at;
}

const char *binary_symbol_name(struct binary *binary, const struct symbol *symbol)
{
	return binary_demangle(binary, symbol->name);
}
