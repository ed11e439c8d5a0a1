#include "util/view/ordered.h"

#include "tests/unit/unit.h"
#include "util/base/sort.h"

enum {
	WORKERS = 3,
	BATCHES = 20,
	PER_BATCH = 5000,
	SPAN = 1000, /* of the moments of one batch, which overlaps the next */
	LISTED = 50,
};

static void add_line(struct text *out, uint64_t moment, uint64_t position)
{
	text_printf(out, "%020lu %020lu\n", moment, position);
}

static uint64_t listed_moment(void *context, size_t index)
{
	return index * SPAN / 2;
}

static void format_listed(void *context, size_t index, struct text *out)
{
	add_line(out, listed_moment(context, index), UINT64_MAX);
}

static void entries_of_any_order_come_out_sorted(void **state)
{
	AUTO_FREE char *written = nullptr;
	AUTO_VEC VEC(struct ranked) all = {};
	size_t size;
	uint64_t seed = 1;
	FILE *stream = open_memstream(&written, &size);

	setenv("PERCH_THREADS", "3", true);
	struct ordered *ordered = ordered_create(&(struct ordered_options){ stream });
	ordered_add_list(ordered, &(struct ordered_list){ LISTED, listed_moment, format_listed });
	for (uint64_t batch = 0; batch < BATCHES; batch++) {
		for (uint64_t i = 0; i < PER_BATCH; i++) {
			/* Even batches are one long run, and odd ones have no order at all. */
			uint64_t moment = batch * SPAN +
					  (batch % 2 ? next_random(&seed) % (3UL * SPAN) : i / 3);
			unsigned int worker = batch % 2 ? next_random(&seed) % WORKERS : 1;
			add_line(ordered_text(ordered, worker), moment, all.len);
			ordered_commit(ordered, worker, moment, all.len);
			vec_push(&all, (struct ranked){ moment, all.len });
		}
		assert_ok(ordered_flush(ordered, (batch + 1) * SPAN));
	}
	assert_ok(ordered_flush(ordered, UINT64_MAX));
	ordered_destroy(ordered);
	fclose(stream);

	AUTO_TEXT struct text expected = {};
	for (size_t i = 0; i < LISTED; i++)
		vec_push(&all, (struct ranked){ listed_moment(nullptr, i), UINT64_MAX });
	sort_ranked(all.at, all.len);
	vec_for_each(entry, &all)
		add_line(&expected, entry->key, entry->value);
	assert_int_equal(size, expected.len);
	assert_true(!memcmp(written, expected.at, size));
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		entries_of_any_order_come_out_sorted) };
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
