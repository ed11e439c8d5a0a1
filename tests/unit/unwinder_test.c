/* The unwinder on stacks of junk, over the C library's real tables. */
#include "util/binary/unwind/unwinder.h"

#include <dlfcn.h>

#include "tests/unit/unit.h"
#include "util/binary/unwind/fde.h"
#include "util/binary/unwind/row.h"

enum {
	LOADED_AT = 0x10000000,
	STACK_AT = 0x70000000,
	STACK_WORDS = 256,
};

struct library {
	struct code_map map;
	struct binary_options options;
	struct binary *binary;
	uint64_t text_offset;
	struct section text;
};

static bool locate(const struct code_map *map, uint64_t address, struct code_place *ret)
{
	const struct library *library = (const struct library *)map;
	*ret = (struct code_place){ library->binary, address - LOADED_AT + library->text_offset };
	return address - LOADED_AT < library->text.size;
}

static int open_library(void **state)
{
	struct library *library = *state = xcalloc(1, sizeof(*library));
	Dl_info info;
	library->map.locate = locate;
	if (!dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &info))
		return 1;
	library->binary =
		binary_create(&library->options, &(struct binary_origin){ .kind = BINARY_ELF,
									  .path = info.dli_fname });
	return !binary_section(library->binary, ".text", &library->text) ||
	       !binary_offset(library->binary, library->text.address, &library->text_offset);
}

static int close_library(void **state)
{
	struct library *library = *state;
	binary_destroy(library->binary);
	free(library);
	return 0;
}

static uint64_t plausible_word(const struct library *library, uint64_t *seed)
{
	uint64_t word = next_random(seed);
	switch (next_random(seed) % 8) {
	case 0:
		return word;
	case 1:
		return STACK_AT + word % STACK_WORDS * 8;
	default:
		return LOADED_AT + word % library->text.size;
	}
}

static void junk_gives_only_code_addresses_and_an_end(void **state)
{
	const struct library *library = *state;
	const struct arch *arch = arch_host();
	struct unwinder *unwinder = unwinder_create(arch);
	AUTO_VEC u64_vec chain = {};
	uint64_t seed = 1, callers = 0, regs[ARCH_MAX_REGS], stack[STACK_WORDS];
	for (int round = 0; round < 3000; round++) {
		for (size_t i = 0; i < ARRAY_LEN(regs); i++)
			regs[i] = plausible_word(library, &seed);
		for (size_t i = 0; i < ARRAY_LEN(stack); i++)
			stack[i] = plausible_word(library, &seed);
		regs[arch->sp] = STACK_AT;
		struct sample sample = {
			.user_regs = { PERF_SAMPLE_REGS_ABI_64,
				       UINT64_MAX,
				       { (const uint8_t *)regs, ARCH_MAX_REGS } },
			.stack = cursor_over(stack, next_random(&seed) % sizeof(stack)),
		};
		chain.len = 0;
		enum stack_cut cut = unwind(unwinder, &library->map, &sample, 20, &chain).cut;
		assert_in_range(chain.len - cut, 2, 2 * 20);
		assert_int_not_equal(chain.at[chain.len - cut - 1], PERF_CONTEXT_USER);
		for (size_t i = 2; i < chain.len; i++) {
			if (chain.at[i] == PERF_CONTEXT_USER)
				continue;
			assert_in_range(chain.at[i], LOADED_AT, LOADED_AT + library->text.size);
			callers++;
		}
	}
	unwinder_destroy(unwinder);
	assert_true(callers > 1000);
}

static void entries_cover_what_libdw_has_rows_for(void **state)
{
	const struct library *library = *state;
	for (uint64_t at = 0; at < library->text.size; at += 397) {
		struct fde fde;
		bool found = binary_fde(library->binary, library->text.address + at, &fde);
		AUTO(row_release)
		struct row row = row_find(library->binary, library->text.address + at);
		assert_int_equal(found, row.frame != nullptr);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(junk_gives_only_code_addresses_and_an_end),
		cmocka_unit_test(entries_cover_what_libdw_has_rows_for),
	};
	return cmocka_run_group_tests(tests, open_library, close_library);
}
