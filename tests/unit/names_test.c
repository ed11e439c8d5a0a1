/* Kernel and JIT names, on made-up listings; demangling; the build-id cache; damaged ELF files. */
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "tests/unit/unit.h"
#include "util/base/file.h"
#include "util/binary/cache.h"
#include "util/binary/contents.h"
#include "util/binary/lines.h"
#include "util/binary/symbols/demangle.h"

#define TEXT 0xffffffff81000000
#define MODULES 0xffffffffc0000000

DEFINE_DROP(binary, binary_destroy)
#define AUTO_BINARY AUTO(binary_drop) struct binary

static const struct build_id some_id = { 20, { 1, 2, 3 } };
static const struct binary_options options = { .buildid_dir = "cache", .symfs = "." };

static int enter_folder(void **state)
{
	*state = xasprintf("%s/perch-names-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	return !mkdtemp(*state) || chdir(*state);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

static int leave_folder(void **state)
{
	AUTO_FREE char *folder = *state;
	return chdir("/") || nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void put_file(const char *path, const void *bytes, size_t size)
{
	AUTO_FREE char *folder = xstrndup(path, basename(path) - path);
	assert_ok(file_make_directories(folder, 0700));
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	assert_ok(file_write_all(fd, bytes, size));
}

static void put_text(const char *path, const char *text)
{
	put_file(path, text, strlen(text));
}

static void put_cached_kallsyms(const char *text)
{
	AUTO_FREE char *path = cache_path("cache", &some_id, "kallsyms");
	put_text(path, text);
}

static bool lists(struct binary *binary, const char *name)
{
	size_t count;
	const struct symbol *symbols = binary_symbols(binary, &count);
	while (count && strcmp(symbols[count - 1].name, name) != 0)
		count--;
	return count;
}

static const char *name_at(struct binary *binary, uint64_t offset)
{
	const struct symbol *symbol = binary_symbol(binary, offset);
	return symbol ? symbol->name : "";
}

static struct binary *kernel_at(const struct binary_options *how, uint64_t text)
{
	return binary_create(how,
			     &(struct binary_origin){ BINARY_KERNEL, "[kernel.kallsyms]", some_id,
						      .anchor = "_text", .anchor_address = text });
}

static void test_cached_kallsyms_is_searched_in_place_and_moved(void **state)
{
	AUTO_TEXT struct text listing = {};
	AUTO_VEC u64_vec starts = {};
	text_puts(&listing, "0000000000000000 A fixed_percpu_data\nffffffff81000000 T _text\n");
	uint64_t seed = 1;
	for (uint64_t address = TEXT; starts.len < 5000; address += next_random(&seed) % 3 * 16) {
		text_printf(&listing, "%" PRIx64 " t f%zu\n", address, starts.len);
		vec_push(&starts, address);
	}
	text_puts(&listing, "ffffffffc0000000 t in_module\t[module]\n");
	put_cached_kallsyms(text_string(&listing));

	const uint64_t shift = 0x1e00000;
	AUTO_BINARY *kernel = kernel_at(&options, TEXT + shift);
	for (uint64_t address = TEXT; address < *vec_last(&starts) + 64; address += 8) {
		size_t last = PARTITION_POINT(starts.len, i, starts.at[i] <= address) - 1;
		AUTO_FREE char *expected = xasprintf("f%zu", last);
		assert_string_equal(name_at(kernel, address + shift), expected);
	}
	assert_string_equal(name_at(kernel, MODULES), "");
	assert_true(lists(kernel, "f4999"));
	assert_null(binary_trouble(kernel));
}

static void test_named_kallsyms_may_be_edited(void **state)
{
	put_text("list", "\xef\xbb\xbf"
			 "FFFFFFFF81000020 T second \r\n\r\n  0xffffffff81000000  T  _text\r\n"
			 "nonsense\nffffffff81000010 t first");
	const struct binary_options named = { .kallsyms = "list" };
	AUTO_BINARY *kernel = kernel_at(&named, TEXT);
	assert_string_equal(name_at(kernel, TEXT + 0x1f), "first");
	assert_string_equal(name_at(kernel, TEXT + 0x20), "second");
}

static void test_named_kallsyms_may_end_lines_with_cr(void **state)
{
	put_text("list", "ffffffff81000000 T _text\rffffffff81000010 t first\r"
			 "ffffffff81000020 T second\r");
	const struct binary_options named = { .kallsyms = "list" };
	AUTO_BINARY *kernel = kernel_at(&named, TEXT);
	assert_string_equal(name_at(kernel, TEXT + 0x1f), "first");
	assert_string_equal(name_at(kernel, TEXT + 0x20), "second");
}

static void test_another_kernel_gets_no_names(void **state)
{
	AUTO_BINARY *other_build = kernel_at(&options, TEXT);
	assert_null(binary_symbol(other_build, TEXT + 0x1000));
	assert_non_null(strstr(binary_trouble(other_build), "not the running one"));

	AUTO_BINARY *other_release =
		binary_create(&options, &(struct binary_origin){ BINARY_KERNEL, .anchor = "_text",
								 .anchor_address = TEXT,
								 .os_release = "3.8.11" });
	assert_null(binary_symbol(other_release, TEXT + 0x1000));

	put_cached_kallsyms("0000000000000000 T _text\n0000000000000000 T hidden\n");
	AUTO_BINARY *hidden = kernel_at(&options, TEXT);
	assert_null(binary_symbol(hidden, TEXT));
}

static void test_modules_of_another_boot_get_no_names(void **state)
{
	put_cached_kallsyms("ffffffff81000000 T _text\n"
			    "ffffffffc0000080 t second\t[snd_pcm]\n"
			    "ffffffffc0000010 T first\t[snd_pcm]\n"
			    "ffffffffc0000010 t $x\t[snd_pcm]\n"
			    "ffffffffc0100000 t other\t[snd]\n");
	AUTO_BINARY *kernel = kernel_at(&options, TEXT);
	struct binary_origin origin = { BINARY_MODULE, "/lib/modules/snd-pcm.ko.xz",
					.anchor_address = MODULES, .kernel = kernel };
	AUTO_BINARY *same = binary_create(&options, &origin);
	assert_string_equal(name_at(same, 0x7f), "first");
	assert_string_equal(name_at(same, 0x80), "second");

	origin.anchor_address += 0x100000;
	AUTO_BINARY *moved = binary_create(&options, &origin);
	assert_string_equal(name_at(moved, 0x80), "");
	assert_non_null(strstr(binary_trouble(moved), "snd_pcm"));
}

static void test_vdso_is_this_machines_only_by_build_id(void **state)
{
	struct binary_origin origin = { BINARY_VDSO, "[vdso]", some_id };
	AUTO_BINARY *foreign = binary_create(&options, &origin);
	assert_null(binary_elf(foreign));
	if (!build_id_of_vdso(&origin.build_id))
		skip();
	AUTO_BINARY *own = binary_create(&options, &origin);
	assert_true(lists(own, "__vdso_clock_gettime") || lists(own, "__kernel_clock_gettime"));
}

static struct binary *create_jit(void)
{
	return binary_create(&options, &(struct binary_origin){ BINARY_JIT, .pid = 7 });
}

static void test_later_lines_of_a_jit_map_win(void **state)
{
	AUTO_TEXT struct text map = {};
	text_puts(&map, "1000 10000000 arena\r\n0x1000 0x10 old one\nbad line\n");
	for (unsigned int i = 0; i < 100000; i++)
		text_printf(&map, "%x 10 JS:*f %u\n", 0x1000 + 0x20 * (i * 7919 % 100000),
			    i * 7919 % 100000);
	put_text("tmp/perf-7.map", text_string(&map));
	AUTO_BINARY *jit = create_jit();
	for (unsigned int i = 0; i < 100000; i++) {
		char expected[32];
		snprintf(expected, sizeof(expected), "JS:*f %u", i);
		assert_string_equal(name_at(jit, 0x100f + 0x20 * i), expected);
		assert_string_equal(name_at(jit, 0x1010 + 0x20 * i), "arena");
	}
	assert_string_equal(name_at(jit, 0xfff), "");
}

static void test_a_jit_map_may_be_edited(void **state)
{
	put_text("tmp/perf-7.map", "\xef\xbb\xbf"
				   "1000 10 first\r1010 10 second\r");
	AUTO_BINARY *jit = create_jit();
	assert_string_equal(name_at(jit, 0x1000), "first");
	assert_string_equal(name_at(jit, 0x1010), "second");
}

static void test_an_empty_jit_map_is_not_a_missing_one(void **state)
{
	AUTO_BINARY *without = create_jit();
	assert_non_null(strstr(binary_trouble(without), "is missing"));
	put_text("tmp/perf-7.map", "");
	AUTO_BINARY *with = create_jit();
	assert_non_null(strstr(binary_trouble(with), "names no code"));
}

static void test_a_jit_map_is_not_read_through_a_link(void **state)
{
	put_text("tmp/secret", "1000 10 secret\n");
	assert_int_equal(symlink("secret", "tmp/perf-7.map"), 0);
	AUTO_BINARY *jit = create_jit();
	assert_null(binary_symbol(jit, 0x1000));
}

#define ADD(dump, type, ...)                                                                       \
	text_add(dump, (type[]){ __VA_ARGS__ }, sizeof((type[]){ __VA_ARGS__ }))

static void add_code(struct text *dump, uint64_t time, uint64_t start, uint64_t index,
		     const char *name)
{
	ADD(dump, uint32_t, 0, 56 + strlen(name) + 1);
	ADD(dump, uint64_t, time, 0, start, start, 0x100, index);
	text_add(dump, name, strlen(name) + 1);
}

static void test_jitdump_knows_what_was_where_when(void **state)
{
	AUTO_TEXT struct text dump = {};
	ADD(&dump, uint32_t, 0x4a695444, 1, 40, EM_X86_64, 0, 7, 0, 0, 0, 0);
	add_code(&dump, 100, 0x1000, 1, "first");
	add_code(&dump, 200, 0x1080, 2, "second");
	ADD(&dump, uint32_t, 1, 64);
	ADD(&dump, uint64_t, 300, 0, 0x5000, 0x1080, 0x5000, 0x100, 2);
	add_code(&dump, 400, 0x9000, 3, "cut short");
	put_file("jit-7.dump", dump.at, dump.len - 3);

	AUTO_BINARY *jit = create_jit();
	binary_add_jitdump(jit, "/jit-7.dump");
	uint64_t early = binary_jit_offset(jit, 0x1090, 150),
		 late = binary_jit_offset(jit, 0x1090, 250);
	assert_string_equal(name_at(jit, early), "first");
	assert_int_equal(early - binary_symbol(jit, early)->start, 0x90);
	assert_string_equal(name_at(jit, late), "second");
	assert_string_equal(name_at(jit, 0x1090), "second");
	assert_string_equal(name_at(jit, binary_jit_offset(jit, 0x5000, 350)), "second");
	assert_string_equal(name_at(jit, 0x9000), "");
}

static void test_only_mangled_names_are_demangled(void **state)
{
	static const char *const cases[][2] = {
		{ "rx", "rx" },
		{ "_Reset", "_Reset" },
		{ "_ZN4shop6medianEi.cold", "shop::median" },
		{ "_Znwm@plt", "operator new@plt" },
		{ "_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write" },
		{ "_RNvNtCs1234_4shop6orders6median", "shop::orders::median" },
	};
	AUTO_BINARY *binary = create_jit();
	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		assert_string_equal(binary_demangle(binary, cases[i][0]), cases[i][1]);

	/* Each argument is a pair of the one before. */
	AUTO_TEXT struct text huge = {};
	text_puts(&huge, "_Z1fI1PIiiE");
	for (const char *digit = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
		text_printf(&huge, "S0_IS%c_S%c_E", *digit, *digit);
	text_puts(&huge, "Evv");
	const char *mangled = text_string(&huge);
	assert_ptr_equal(binary_demangle(binary, mangled), mangled);
}

static struct text read_workload(void)
{
	AUTO_FREE char *self = realpath("/proc/self/exe", nullptr);
	AUTO_FREE char *path =
		xasprintf("%.*s../workloads/names", (int)(basename(self) - self), self);
	struct text bytes = {};
	assert_ok(file_read(path, &bytes));
	return bytes;
}

static void test_cache_holds_private_checked_copies(void **state)
{
	AUTO_TEXT struct text program = read_workload(), copy = {};
	put_file("program", program.at, program.len);
	AUTO_CLOSE int fd = open("program", O_RDONLY);
	struct build_id id;
	assert_true(build_id_of_file(fd, &id));
	assert_error(cache_add_file("cache", fd, "/bin/program", &some_id), "has changed");
	assert_error(cache_add_file("cache", fd, "/../outside", &id), "cannot create");
	assert_int_equal(symlink("..", "cache/linked"), 0);
	assert_error(cache_add_file("cache", fd, "/linked/outside", &id), "cannot create");
	assert_int_equal(access("outside", F_OK), -1);

	assert_ok(cache_add_file("cache", fd, "/bin/program", &id));
	put_text("program", "rewritten in place");
	AUTO_FREE char *path = cache_path("cache", &id, "elf");
	assert_ok(file_read(path, &copy));
	assert_int_equal(copy.len, program.len);
	assert_memory_equal(copy.at, program.at, copy.len);
	struct stat status;
	assert_int_equal(stat(path, &status), 0);
	assert_int_equal(status.st_mode & 0777, 0600);
}

static struct binary *open_program(void)
{
	return binary_create(&options, &(struct binary_origin){ BINARY_ELF, "/program" });
}

static void test_a_variable_in_bss_has_a_name(void **state)
{
	AUTO_TEXT struct text program = read_workload();
	put_file("program", program.at, program.len);
	AUTO_BINARY *binary = open_program();
	struct section data;
	assert_true(binary_section(binary, ".data", &data));
	size_t named = 0;
	for (uint64_t at = data.address + data.size, offset; at < data.address + data.size + 4096;
	     at++) {
		const struct symbol *variable = binary_variable(binary, at);
		named += variable && !strcmp(variable->name, "total");
		assert_false(binary_offset(binary, at, &offset));
	}
	assert_int_equal(named, sizeof(unsigned long));
}

static void test_damaged_files_are_survived(void **state)
{
	AUTO_TEXT struct text program = read_workload();
	uint64_t seed = 2;
	size_t with_lines = 0;
	for (int round = 0; round < 200; round++) {
		AUTO_FREE uint8_t *bytes = xmemdup(program.at, program.len);
		for (int i = 0; i < 40; i++)
			bytes[next_random(&seed) % program.len] = next_random(&seed);
		put_file("program", bytes,
			 round % 10 ? program.len : next_random(&seed) % program.len);
		AUTO_BINARY *binary = open_program();
		size_t count;
		const struct symbol *symbols = binary_symbols(binary, &count);
		for (size_t i = 0; i < count; i++)
			with_lines += binary_source(binary, symbols[i].start +
								    symbols[i].size / 2) != nullptr;
	}
	assert_true(with_lines > 100);
}

static void test_a_fifo_is_not_opened(void **state)
{
	assert_int_equal(mkfifo("program", 0600), 0);
	AUTO_BINARY *binary = open_program();
	assert_non_null(strstr(binary_trouble(binary), "cannot read"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_folder, leave_folder)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_cached_kallsyms_is_searched_in_place_and_moved),
		TEST(test_named_kallsyms_may_be_edited),
		TEST(test_named_kallsyms_may_end_lines_with_cr),
		TEST(test_another_kernel_gets_no_names),
		TEST(test_modules_of_another_boot_get_no_names),
		TEST(test_vdso_is_this_machines_only_by_build_id),
		TEST(test_later_lines_of_a_jit_map_win),
		TEST(test_a_jit_map_may_be_edited),
		TEST(test_an_empty_jit_map_is_not_a_missing_one),
		TEST(test_a_jit_map_is_not_read_through_a_link),
		TEST(test_jitdump_knows_what_was_where_when),
		TEST(test_only_mangled_names_are_demangled),
		TEST(test_cache_holds_private_checked_copies),
		TEST(test_a_variable_in_bss_has_a_name),
		TEST(test_damaged_files_are_survived),
		TEST(test_a_fifo_is_not_opened),
	};
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
