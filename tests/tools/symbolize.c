/*
 * Names addresses of an ELF file, for tests to hold against binutils.
 *
 *	symbolize FILE <ADDRESSES	one line each: the address and its symbol
 */
#include <fcntl.h>
#include <inttypes.h>

#include "util/base/vec.h"
#include "util/binary/contents.h"
#include "util/binary/identity.h"

int main(int argc, char **argv)
{
	struct binary_options options = { 0 };
	struct binary_origin origin = { .kind = BINARY_ELF, .path = argv[1] };
	struct binary *binary = binary_create(&options, &origin);
	for (uint64_t address, offset; scanf("%" SCNx64, &address) == 1;) {
		const struct symbol *symbol = binary_offset(binary, address, &offset)
						      ? binary_symbol(binary, offset)
						      : NULL;
		printf("%" PRIx64 " %s\n", address,
		       symbol ? binary_symbol_name(binary, symbol) : "?");
	}
	binary_destroy(binary);
}
