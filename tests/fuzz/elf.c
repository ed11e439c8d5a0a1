/* Any bytes as an ELF file: its symbols, its PLT and its line tables. */
#include <sys/mman.h>

#include "util/base/file.h"
#include "util/binary/contents.h"
#include "util/binary/lines.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	AUTO_CLOSE int fd = memfd_create("elf", 0);
	error_free(file_write_all(fd, bytes, size));
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	const struct binary_options options = { .symfs = "", .offline = true };
	enum binary_kind kind = size % 2 ? BINARY_MODULE : BINARY_ELF;
	struct binary *binary = binary_create(&options, &(struct binary_origin){ kind, path });
	size_t count;
	const struct symbol *symbols = binary_symbols(binary, &count);
	for (size_t i = 0; i < count; i++) {
		binary_symbol_name(binary, &symbols[i]);
		binary_source(binary, symbols[i].start + symbols[i].size / 2);
	}
	binary_variable(binary, 0);
	binary_destroy(binary);
	return 0;
}
