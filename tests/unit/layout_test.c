#include "tests/unit/unit.h"

#include "util/profile/layout.h"

enum {
	PAGES = 200,
	STEPS = 1500,
};

/* A model with one entry for each page is kept for every layout, and all are checked at the end. */
static void every_past_layout_stays_right(void **state)
{
	AUTO(layouts_release) struct layouts layouts = {};
	AUTO_FREE struct model {
		layout_id layout;
		uint32_t dso[PAGES];
		uint64_t pgoff[PAGES];
	} *models = xcalloc(STEPS, sizeof(*models));
	uint64_t seed = 3;
	for (uint32_t step = 1; step < STEPS; step++) {
		struct model *model = &models[step];
		*model = models[next_random(&seed) % 8 ? step - 1 : next_random(&seed) % step];
		uint64_t start = next_random(&seed) % PAGES;
		uint64_t length = next_random(&seed) % (step % 10 ? 5 : 60);
		struct mapping mapping = { start, MIN(start + length, PAGES), .pgoff = step,
					   .dso = step };
		model->layout = layout_with(&layouts, model->layout, &mapping);
		for (uint64_t page = start; page < mapping.end; page++) {
			model->dso[page] = step;
			model->pgoff[page] = step + page - start;
		}
	}
	for (const struct model *model = models; model < models + STEPS; model++) {
		for (uint64_t page = 0; page < PAGES; page++) {
			const struct mapping *found = layout_find(&layouts, model->layout, page);
			assert_int_equal(found ? found->dso : 0, model->dso[page]);
			if (found)
				assert_int_equal(found->pgoff + page - found->start,
						 model->pgoff[page]);
		}
	}
}

static void a_mapping_costs_few_nodes(void **state)
{
	AUTO(layouts_release) struct layouts layouts = {};
	layout_id layout = LAYOUT_EMPTY;
	for (uint64_t i = 0; i < 50000; i++)
		layout = layout_with(&layouts, layout, &(struct mapping){ i, i + 1, .dso = i });
	assert_int_equal(layout_find(&layouts, layout, 12345)->dso, 12345);
	assert_in_range(layouts.nodes.len, 50000, 50000 * 30);
}

static void expect_same_answers(struct layout_index *index, const struct layouts *layouts,
				layout_id layout)
{
	for (uint64_t address = 0; address < 20000; address++)
		assert_ptr_equal(layout_index_find(index, layouts, layout, address),
				 layout_find(layouts, layout, address));
}

static void an_index_answers_as_its_layout_does(void **state)
{
	AUTO(layouts_release) struct layouts layouts = {};
	AUTO(layout_index_release) struct layout_index index = {};
	layout_id layout = LAYOUT_EMPTY, early = LAYOUT_EMPTY;
	for (uint64_t i = 1; i <= 5000; i++) {
		layout = layout_with(&layouts, layout, &(struct mapping){ 3 * i, 3 * i + 2 });
		early = i == 10 ? layout : early;
	}
	expect_same_answers(&index, &layouts, early);
	expect_same_answers(&index, &layouts, layout);
	assert_int_equal(index.starts.len, 5000);

	layout_id *kept = &layout;
	layouts_keep_only(&layouts, &(layout_id_pointer_vec){ &kept, 1 });
	expect_same_answers(&index, &layouts, layout);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_past_layout_stays_right),
		cmocka_unit_test(a_mapping_costs_few_nodes),
		cmocka_unit_test(an_index_answers_as_its_layout_does),
	};
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
