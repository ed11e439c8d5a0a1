#include "util/capture/events/branch_kinds.h"

#include <linux/perf_event.h>

#include "util/base/parse.h"
#include "util/base/suggest.h"

/* By bit number. */
static const char *const kinds[] = {
	"u",	    "k",	 "hv",	      "any",	  "any_call", "any_ret", "ind_call",
	"abort_tx", "in_tx",	 "no_tx",     "cond",	  "stack",    "ind_jmp", "call",
	"no_flags", "no_cycles", "save_type", "hw_index", "priv",     "counter",
};

static struct error *add_kind(const char *name, uint64_t *mask)
{
	struct suggestion suggestion = { .typed = name };
	for (size_t bit = 0; bit < ARRAY_LEN(kinds); bit++) {
		if (!strcasecmp(name, kinds[bit])) {
			*mask |= 1ULL << bit;
			return nullptr;
		}
		suggestion_offer(&suggestion, kinds[bit]);
	}
	if (suggestion.best)
		return error_usage("unknown kind of branch '%s'; did you mean '%s'?", name,
				   suggestion.best);
	return error_usage("unknown kind of branch '%s'; try any, any_call, any_ret or cond", name);
}

struct error *branch_kinds_parse(const char *list, uint64_t *ret)
{
	AUTO(arena_release) struct arena arena = {};
	AUTO_VEC string_vec names = {};
	parse_list(list, &arena, &names);
	uint64_t mask = 0;
	vec_for_each(name, &names)
		TRY(add_kind(*name, &mask));
	*ret = mask & ~PERF_SAMPLE_BRANCH_PLM_ALL ? mask : mask | PERF_SAMPLE_BRANCH_ANY;
	return nullptr;
}
