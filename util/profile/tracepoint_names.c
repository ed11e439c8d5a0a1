#include "util/profile/tracepoint_names.h"

static const char *name_kernel_address(void *context, uint64_t *address)
{
	struct scanner *scanner = context;
	struct place place = scanner_place(scanner, *address, PERF_RECORD_MISC_KERNEL);
	if (place.dso == DSO_UNKNOWN)
		return nullptr;

	struct binary *binary = machine_dso(scanner->profile->machine, place.dso)->binary;
	const struct symbol *symbol = binary_symbol(binary, place.offset);
	if (!symbol)
		return nullptr;
	*address -= place.offset - symbol->start;
	return binary_symbol_name(binary, symbol);
}

void scanner_print_tracepoint(struct scanner *scanner, struct tracepoints *tracepoints,
			      const struct sample *sample, struct text *text)
{
	tracepoints_print(tracepoints, sample, name_kernel_address, scanner, text);
}
