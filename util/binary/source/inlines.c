#include "util/binary/source/inlines.h"

void inlines_init(struct inlines *inlines, const struct unit *unit, const struct outline *outline)
{
	*inlines = (struct inlines){ unit, outline, .indexed = KEYMAP(1, 0) };
	for (size_t i = 0; i < outline->functions.len; i++)
		unit_add_ranges(unit, outline->functions.at[i].code, i, &inlines->functions);
	range_index_finish(&inlines->functions);
}

void inlines_release(struct inlines *inlines)
{
	range_index_release(&inlines->functions);
	keymap_release(&inlines->indexed);
	vec_for_each(body, &inlines->bodies)
		range_index_release(body);
	vec_release(&inlines->bodies);
}

static struct range_index index_body(const struct inlines *inlines, uint32_t index)
{
	const struct outlined_function *function = &inlines->outline->functions.at[index];
	struct range_index body = {};
	for (uint32_t i = function->first_call; i < function->end_call; i++) {
		const struct inlined_call *call = &inlines->outline->calls.at[i];
		if (call->function == index)
			unit_add_ranges(inlines->unit, call->code, i, &body);
	}
	range_index_finish_nested(&body);
	return body;
}

uint32_t inlines_find(struct inlines *inlines, uint64_t address)
{
	const struct range *function = range_index_find(&inlines->functions, address);
	if (!function)
		return NO_CALL;
	uint32_t id = keymap_add(&inlines->indexed, KEY(function->value));
	if (id == inlines->bodies.len)
		vec_push(&inlines->bodies, index_body(inlines, function->value));
	const struct range *call = range_index_find(&inlines->bodies.at[id], address);
	return call ? call->value : NO_CALL;
}
