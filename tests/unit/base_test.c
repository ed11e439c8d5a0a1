#include "tests/unit/unit.h"

#include <locale.h>

#include "util/base/cursor.h"
#include "util/base/id_lists.h"
#include "util/base/options.h"
#include "util/base/parse.h"
#include "util/base/sort.h"
#include "util/base/strtab.h"
#include "util/base/workers.h"

static void cursor_remembers_an_overrun(void **state)
{
	const uint8_t bytes[] = { 1, 2, 3, 4, 5, 6 };
	struct cursor cursor = cursor_over(bytes, sizeof(bytes));
	cursor.swap = true;
	assert_int_equal(cursor_u32(&cursor), 0x01020304);
	assert_null(cursor_take(&cursor, UINT64_MAX / 2 + 1, 2));
	assert_int_equal(cursor_u8(&cursor), 0);
	assert_true(cursor.overrun);
}

static void keymap_gives_dense_ids(void **state)
{
	AUTO(keymap_release) struct keymap map = KEYMAP(2, 1);
	for (uint64_t round = 0; round < 3; round++)
		for (uint64_t i = 0; i < 5000; i++)
			*keymap_at(&map, KEY(i << 40, i % 7)) += i;
	assert_int_equal(map.len, 5000);
	for (uint64_t i = 0; i < 5000; i++) {
		assert_int_equal(keymap_find(&map, KEY(i << 40, i % 7)), i);
		assert_int_equal(*keymap_value(&map, i), 3 * i);
	}
	assert_int_equal(keymap_find(&map, KEY(0, 1)), KEYMAP_ABSENT);
}

static void equal_strings_and_lists_are_one(void **state)
{
	AUTO(strtab_release) struct strtab table = {};
	assert_int_equal(strtab_find(&table, ""), KEYMAP_ABSENT);
	const char *first = strtab_intern(&table, "main");
	assert_int_equal(strtab_add(&table, ""), 1);
	assert_ptr_equal(strtab_intern(&table, "main"), first);

	AUTO(id_lists_release) struct id_lists lists = {};
	const uint32_t ids[] = { 0, 0, 7 };
	for (uint32_t i = 0; i < 8; i++)
		assert_int_equal(id_lists_add(&lists, ids, i % 4), i % 4);
	assert_int_equal(id_lists_get(&lists, 3).at[2], 7);
}

static void sort_is_stable(void **state)
{
	uint64_t seed = 1;
	for (size_t count = 0; count < 3000; count = 2 * count + 1) {
		AUTO_FREE struct ranked *items = xcalloc(count, sizeof(*items));
		for (size_t i = 0; i < count; i++)
			items[i] = (struct ranked){ next_random(&seed) & 0xc00000ff00000003, i };
		sort_ranked(items, count);
		uint64_t sum = 0;
		for (size_t i = 1; i < count; i++) {
			assert_true((COMPARE(items[i - 1].key, items[i].key)
					     ?: COMPARE(items[i - 1].value, items[i].value)) < 0);
			sum += items[i].value;
		}
		assert_int_equal(sum + (count ? items[0].value : 0), count * (count - 1) / 2);
	}
}

static void strings_rank_as_strcmp_orders_them(void **state)
{
	enum {
		COUNT = 200
	};
	char buffers[COUNT][24] = {};
	const char *strings[COUNT];
	uint32_t ranks[COUNT];
	uint64_t seed = 2;
	for (size_t i = 0; i < COUNT; i++) {
		for (size_t at = 0, length = next_random(&seed) % 20; at < length; at++)
			buffers[i][at] = next_random(&seed) % 9 ? 'a' : (char)0xe9;
		strings[i] = buffers[i];
	}
	rank_strings(strings, COUNT, ranks);
	for (size_t i = 0; i < COUNT; i++)
		for (size_t j = 0; j < COUNT; j++)
			assert_int_equal(COMPARE(ranks[i], ranks[j]),
					 COMPARE(strcmp(strings[i], strings[j]), 0));
}

static void percentages_round_as_printf_does(void **state)
{
	for (unsigned int i = 0; i <= 16000; i++) {
		AUTO_TEXT struct text text = {};
		double percent = 100.0 * i / 16000;
		text_add_percent(&text, percent, 7);
		AUTO_FREE char *expected = xasprintf("%7.2f%%", percent);
		assert_string_equal(text_string(&text), expected);
	}
}

static void names_stay_text(void **state)
{
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	AUTO_TEXT struct text text = {};
	text_add_name(&text, "a\033[2J\n\xff\xc2\x9b名前");
	assert_string_equal(text_string(&text), "a\\x1b[2J\\x0a\\xff\\xc2\\x9b名前");
	text.len = 0;
	text_add_fitted(&text, "名前", -3);
	text_add_fitted(&text, "名前", 5);
	assert_string_equal(text_string(&text), "名  名前");
}

static void ranges_read_as_people_type_them(void **state)
{
	AUTO_VEC u32_vec numbers = {};
	assert_ok(parse_ranges(" 8, 0-3,2,\r\n", &numbers));
	AUTO_TEXT struct text text = {};
	text_add_ranges(&text, &numbers);
	assert_string_equal(text_string(&text), "0-3,8");
	assert_error(parse_ranges("3-1", &numbers), "not a list");
	assert_error(parse_ranges("0-2000000000", &numbers), "has over");
}

static void add_range(void *context, size_t first, size_t end, unsigned int worker)
{
	for (size_t i = first; i < end; i++)
		*(_Atomic size_t *)context += i;
}

static void workers_take_each_item_once(void **state)
{
	_Atomic size_t sum = 0;
	workers_run_ranges(1001, 7, add_range, (void *)&sum);
	assert_int_equal(sum, 1000 * 1001 / 2);
}

struct settings {
	bool children;
	enum choice group;
	const char *graph;
	uint64_t count;
};

static const struct option_spec table[] = {
	{ "children", 0, OPTION(struct settings, children), nullptr, "" },
	{ "group", 0, OPTION(struct settings, group), nullptr, "" },
	{ "graph", 'g', OPTION(struct settings, graph), "STYLE", "", "tree", true },
	{ "count", 'c', OPTION(struct settings, count), "N", "" },
	{ "gtk", 0, OPTION_ABSENT("use --tui") },
	{},
};

static struct error *parse(const char *words, struct settings *settings, struct arena *arena)
{
	AUTO_VEC string_vec argv = {};
	parse_list(words, arena, &argv);
	vec_push(&argv, nullptr);
	*settings = (struct settings){ .children = true };
	return options_parse(table, settings,
			     &(struct command_line){ (int)argv.len - 1, (char **)argv.at });
}

static void options_parse_as_perfs_do(void **state)
{
	AUTO(arena_release) struct arena arena = {};
	struct settings settings;
	assert_ok(parse("x,-g,none,--no-children,-c0x10,--no-group", &settings, &arena));
	assert_string_equal(settings.graph, "none");
	assert_true(!settings.children && settings.count == 16 && settings.group == CHOICE_NO);
	assert_ok(parse("x,-g,--chil", &settings, &arena));
	assert_string_equal(settings.graph, "tree");
	assert_error(parse("x,--chlidren", &settings, &arena), "did you mean '--children'");
	assert_error(parse("x,-c", &settings, &arena), "needs a value");
	assert_error(parse("x,-c,-1", &settings, &arena), "not a whole number");
	assert_error(parse("x,--gtk", &settings, &arena), "use --tui");
}

static void names_keep_the_commas_in_their_brackets(void **state)
{
	static const char *const names[] = {
		"K::operator<",	       "two<long, int>",
		"K::operator>",	       "operator<< <a, b>",
		"f<fn(a, b) -> c, d>", "a)",
		"(cut-short",	       "last",
	};
	AUTO(arena_release) struct arena arena = {};
	AUTO_TEXT struct text list = {};
	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		text_printf(&list, "%s ,", names[i]);
	AUTO_VEC string_vec found = {};
	assert_null(parse_names(text_string(&list), &arena, &found));
	assert_int_equal(found.len, ARRAY_LEN(names));
	for (size_t i = 0; i < found.len; i++)
		assert_string_equal(found.at[i], names[i]);

	found.len = 0;
	assert_null(parse_names("pool\\,1\\,,other", &arena, &found));
	assert_int_equal(found.len, 2);
	assert_string_equal(found.at[0], "pool,1,");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_keep_the_commas_in_their_brackets),
		cmocka_unit_test(cursor_remembers_an_overrun),
		cmocka_unit_test(keymap_gives_dense_ids),
		cmocka_unit_test(equal_strings_and_lists_are_one),
		cmocka_unit_test(sort_is_stable),
		cmocka_unit_test(strings_rank_as_strcmp_orders_them),
		cmocka_unit_test(percentages_round_as_printf_does),
		cmocka_unit_test(names_stay_text),
		cmocka_unit_test(ranges_read_as_people_type_them),
		cmocka_unit_test(workers_take_each_item_once),
		cmocka_unit_test(options_parse_as_perfs_do),
	};
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
