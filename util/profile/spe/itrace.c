#include "util/profile/spe/itrace.h"

#include <ctype.h>
#include <errno.h>

constexpr uint32_t ANY_CLASS = UINT32_MAX;
#define WITH(event) { .events = 1 << (event), .classes = ANY_CLASS }

/* In the order in which perf adds them. */
static const struct choice {
	char letter;
	const char *name;
	struct itrace_event rule;
} choices[ITRACE_MOST_EVENTS] = {
	{ 'f', "l1d-miss", WITH(OP_L1D_MISS) },
	{ 'f', "l1d-access", WITH(OP_L1D_ACCESS) },
	{ 'm', "llc-miss", WITH(OP_LLC_MISS) },
	{ 'm', "llc-access", WITH(OP_LLC_ACCESS) },
	{ 't', "tlb-miss", WITH(OP_TLB_WALK) },
	{ 't', "tlb-access", WITH(OP_TLB_ACCESS) },
	{ 'b', "branch", { .classes = 1 << OPERATION_BRANCH, .shows_targets = true } },
	{ 'a', "remote-access", WITH(OP_REMOTE) },
	{ 'M', "memory", { .classes = 1 << OPERATION_LOAD | 1 << OPERATION_STORE } },
	{ 'i', "instructions", { .classes = ANY_CLASS, .shows_targets = true } },
};

static const struct choice every_record = { .name = "arm_spe", .rule.classes = ANY_CLASS };

/* Reads what follows an 'i': nothing, or a number and its unit. */
static struct error *parse_period(const char **at, uint64_t *ret)
{
	const char *digits = *at + strspn(*at, " ");
	if (!isdigit((unsigned char)*digits))
		return nullptr;
	char *unit;
	errno = 0;
	uint64_t period = strtoull(digits, &unit, 10);
	if (errno || period > UINT32_MAX)
		return error_usage("the period is too large");
	unit += strspn(unit, " ");
	if (*unit == 't' || (*unit && strchr("mun", *unit) && unit[1] == 's'))
		return error_usage("SPE has no period in time: count records, as in i100i");
	*at = unit + (*unit == 'i');
	*ret = MAX(period, 1);
	return nullptr;
}

/* Gives a bit in `chosen` for each of `choices`. */
static struct error *parse_letters(const char *letters, struct itrace *itrace, uint32_t *chosen)
{
	for (const char *at = letters; *at;) {
		char letter = *at++;
		uint32_t named = 0;
		for (size_t i = 0; i < ARRAY_LEN(choices); i++)
			named |= (uint32_t)(choices[i].letter == letter) << i;
		*chosen |= named;
		if (letter == 'i') {
			TRY(parse_period(&at, &itrace->period));
		} else if (letter == 'l') {
			/* No size matters: a record has two entries at most. */
			at += strspn(at, "0123456789");
			itrace->branch_stacks = true;
		} else if (!named && !strchr("e, ", letter)) { /* errors are always reported */
			return error_usage(
				"SPE has nothing for '%c': use i, b, f, m, t, a, M, l or e",
				letter);
		}
	}
	if (!*chosen)
		*chosen = UINT32_MAX;
	return nullptr;
}

static void add_event(struct itrace *itrace, const struct choice *choice,
		      const struct perf_event_attr *attr, struct recording *recording)
{
	struct itrace_event *added = &itrace->events[itrace->count++];
	*added = choice->rule;
	added->event = recording_add_event(recording, attr, xstrdup(choice->name));
}

struct error *itrace_open(const char *letters, const struct perf_event_attr *recorded,
			  struct recording *recording, struct itrace *ret)
{
	*ret = (struct itrace){ .period = 1 };
	uint32_t chosen = 0;
	if (letters)
		TRY(error_wrap(parse_letters(letters, ret, &chosen), "cannot use --itrace=%s",
			       letters));
	const uint64_t always = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD |
				PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
	const uint64_t as_recorded = PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PHYS_ADDR;
	struct perf_event_attr attr = {
		.type = recorded->type,
		.size = sizeof(attr),
		.sample_period = ret->period,
		.sample_type = always | (recorded->sample_type & as_recorded) |
			       (ret->branch_stacks ? PERF_SAMPLE_BRANCH_STACK : 0),
		.branch_sample_type = ret->branch_stacks ? PERF_SAMPLE_BRANCH_ANY : 0,
		.exclude_user = recorded->exclude_user,
		.exclude_kernel = recorded->exclude_kernel,
		.precise_ip = 3,
		.sample_id_all = recorded->sample_id_all,
	};
	if (!letters)
		add_event(ret, &every_record, &attr, recording);
	for (size_t i = 0; i < ARRAY_LEN(choices); i++)
		if (chosen >> i & 1)
			add_event(ret, &choices[i], &attr, recording);
	return nullptr;
}
