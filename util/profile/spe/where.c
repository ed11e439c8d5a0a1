#include "util/profile/spe/where.h"

#include <strings.h>

#include "util/base/parse.h"
#include "util/base/suggest.h"

#define ACCESSES (1 << OPERATION_LOAD | 1 << OPERATION_STORE)

static const struct kind_word {
	const char *word;
	uint32_t classes, vector_kinds; /* one of the two */
} kind_words[] = {
	{ "load", 1 << OPERATION_LOAD },
	{ "store", 1 << OPERATION_STORE },
	{ "memory", ACCESSES },
	{ "branch", 1 << OPERATION_BRANCH },
	{ "other", 1 << OPERATION_OTHER },
	{ "vector", .vector_kinds = ~(1u << VECTOR_NONE) },
	{ "ase", .vector_kinds = 1 << VECTOR_ASE },
	{ "sve", .vector_kinds = 1 << VECTOR_SVE },
	{ "sme", .vector_kinds = 1 << VECTOR_SME },
};

static void allow(uint32_t *allowed, uint32_t named, bool negated)
{
	if (named)
		*allowed &= negated ? ~named : named;
}

static struct error *parse_word(struct where *where, const char *word, bool negated)
{
	struct suggestion suggestion = { .typed = word };
	for (const struct kind_word *kind = kind_words; kind < kind_words + ARRAY_LEN(kind_words);
	     kind++) {
		if (!strcasecmp(word, kind->word)) {
			allow(&where->classes, kind->classes, negated);
			allow(&where->vector_kinds, kind->vector_kinds, negated);
			return nullptr;
		}
		suggestion_offer(&suggestion, kind->word);
	}
	for (unsigned int event = 0; event < 64; event++) {
		AUTO_TEXT struct text name = {};
		text_add_operation_events(&name, UINT64_C(1) << event);
		if (!strcasecmp(word, text_string(&name))) {
			*(negated ? &where->without_events : &where->with_events) |= UINT64_C(1)
										     << event;
			return nullptr;
		}
		if (operation_event_name(event))
			suggestion_offer(&suggestion, operation_event_name(event));
	}
	if (suggestion.best)
		return error_usage("unknown condition '%s'; did you mean '%s'?", word,
				   suggestion.best);
	return error_usage(
		"unknown condition '%s'; try load, l1d-miss, !tlb-miss or total_lat>=100", word);
}

static struct error *parse_comparison(struct where *where, const char *text)
{
	const char *sign = text + strcspn(text, "<>=");
	size_t name_length = strcspn(text, "<>= \t");
	const char *number = sign + 1 + (sign[1] == '=');
	uint64_t cycles;
	if (!parse_u64(number + strspn(number, " \t"), &cycles) || cycles > UINT32_MAX)
		return error_usage("'%s' does not end in a number of cycles", text);
	bool or_equal = number[-1] == '=';
	for (unsigned int kind = 0; kind < LATENCY_KINDS; kind++) {
		const char *name = operation_latency_name(kind);
		if (name_length != strlen(name) || strncasecmp(text, name, name_length) != 0)
			continue;
		where->needed_latencies |= 1 << kind;
		if (*sign != '<')
			where->least[kind] = MAX(where->least[kind], cycles + !or_equal);
		if (*sign != '>')
			where->beyond[kind] = MIN(where->beyond[kind], cycles + or_equal);
		return nullptr;
	}
	return error_usage("'%s' does not compare total_lat, issue_lat or xlat_lat", text);
}

struct error *where_parse(const char *conditions, struct where *ret)
{
	*ret = (struct where){ .classes = UINT32_MAX,
			       .vector_kinds = UINT32_MAX,
			       .beyond = { UINT64_MAX, UINT64_MAX, UINT64_MAX } };
	AUTO(arena_release) struct arena arena = {};
	AUTO_VEC string_vec items = {};
	parse_list(conditions, &arena, &items);
	vec_for_each(item, &items) {
		if (strpbrk(*item, "<>="))
			TRY(parse_comparison(ret, *item));
		else
			TRY(parse_word(ret, *item + (**item == '!'), **item == '!'));
	}
	return nullptr;
}

bool where_holds(const struct where *where, const struct operation *op)
{
	/* What a record does not say meets no condition, and no negation of one. */
	if ((op->known_latencies & where->needed_latencies) != where->needed_latencies ||
	    (where->without_events && !op->known_events))
		return false;
	for (unsigned int kind = 0; kind < LATENCY_KINDS; kind++)
		if (op->latency[kind] < where->least[kind] ||
		    op->latency[kind] >= where->beyond[kind])
			return false;
	return where->classes >> op->class & 1 && where->vector_kinds >> op->vector.kind & 1 &&
	       (op->events & where->with_events) == where->with_events &&
	       !(op->events & where->without_events);
}
