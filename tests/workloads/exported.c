/*
 * What the export tests profile: two chains of calls, which end in an inlined loop over one field
 * each. The long names leave room for the tests to patch others into the binary.
 */
#include <stdatomic.h>
#include <time.h>

#define APART __attribute__((noipa, optimize("no-optimize-sibling-calls")))

static struct placeholder_for_the_name_of_a_type {
	_Atomic long placeholder_for_a_field;
	_Atomic long second;
} totals;

static inline __attribute__((always_inline)) void add_many(_Atomic long *total)
{
	for (int i = 0; i < 100000; i++)
		(*total)++;
}

APART static void placeholder_for_the_name_of_a_hot_function(void)
{
	add_many(&totals.placeholder_for_a_field);
}

APART static void placeholder_for_a_formula(void)
{
	add_many(&totals.second);
}

APART static void placeholder_for_a_caller(void)
{
	for (int i = 0; i < 3; i++)
		placeholder_for_the_name_of_a_hot_function();
}

int main(void)
{
	while (clock() < CLOCKS_PER_SEC / 4) {
		placeholder_for_a_caller();
		placeholder_for_a_formula();
	}
}
