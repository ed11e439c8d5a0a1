#include "util/view/sharing/table.h"

#include "tests/unit/unit.h"

static const struct data_type element = { .name = "struct slot", .kind = TYPE_STRUCT, .size = 56 };

/* An access to a global array that starts a line. */
static struct sharing_access access_at(uint64_t offset, const char *field, const char *function,
				       const char *file)
{
	return (struct sharing_access){
		.tid = 22431,
		.line_offset = offset % 64,
		.in_worst_line = offset >= 64,
		.data = { &element, element.name, field, offset % element.size, .is_element = true,
			  .object = OBJECT_GLOBAL, .object_name = "slots",
			  .object_offset = offset },
		.code = { .function = function, .file = file, .line = 190, .binary = "program" },
	};
}

static void assert_table(struct sharing_access *accesses, size_t count, const char *expected)
{
	struct sharing_finding finding = { .line_count = 2, .accesses = { accesses, count } };
	AUTO_TEXT struct text text = {};
	sharing_add_accesses(&finding, &(struct sharing_style){}, &text);
	assert_string_equal(text_string(&text), expected);
}

static void test_elements_and_other_lines_are_marked(void **state)
{
	struct sharing_access accesses[] = { access_at(64, "hits", "get", "a.c"),
					     access_at(112, "mask", "get", "a.c"),
					     access_at(8, "hits", "put", "a.c") };
	assert_table(accesses, ARRAY_LEN(accesses),
		     "     in line  field     access  thread  function  source   cost\n"
		     "          +0  [1].hits  read    22431   get       a.c:190     -\n"
		     "         +48  [2].mask  read    22431   get       a.c:190     -\n"
		     "     in the other line:\n"
		     "          +8  [0].hits  read    22431   put       a.c:190     -\n");
}

static void test_functions_leave_a_full_table(void **state)
{
	struct sharing_access accesses[] = {
		access_at(64, "write_collision", "material_get_info", "material.cpp"),
		access_at(72, "mask", "material_get_info",
			  "a_source_file_with_a_very_long_name.cpp"),
	};
	assert_table(
		accesses, ARRAY_LEN(accesses),
		"     offset field               access thread source                        cost\n"
		"         +8 [1].write_collision read   22431  material.cpp:190                 -\n"
		"        +16 [1].mask            read   22431  a_source_file_with_a_ver~:190    -\n"
		"     functions: material_get_info\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_elements_and_other_lines_are_marked),
		cmocka_unit_test(test_functions_leave_a_full_table),
	};
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
