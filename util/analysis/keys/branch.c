/* Sort keys for how a branch went. code.c has those for its two ends. */
#include "util/analysis/sort_key.h"

bool recording_has_branches(const struct recording *recording)
{
	vec_for_each(event, &recording->events)
		if ((*event)->attr.sample_type & PERF_SAMPLE_BRANCH_STACK &&
		    !((*event)->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
			return true;
	return false;
}

struct error *sort_key_needs_branches(struct key_context *context)
{
	if (recording_has_branches(context->profile->recording))
		return nullptr;
	return error_format("'%s' has no branch stacks; record with -b",
			    context->profile->recording->path);
}

struct branch sort_key_branch(const struct sample *sample)
{
	return branch_count(sample) ? branch_at(sample, 0) : (struct branch){};
}

static void take_prediction(const struct key_context *context, struct scanner *scanner,
			    const struct sample *sample, uint64_t *value)
{
	struct branch branch = sort_key_branch(sample);
	*value = branch.predicted ? 'N' : branch.mispredicted ? 'Y' : 0;
}

static void take_cycles(const struct key_context *context, struct scanner *scanner,
			const struct sample *sample, uint64_t *value)
{
	*value = sort_key_branch(sample).cycles;
}

static const struct facet facet_prediction = { 1, take_prediction, sort_key_needs_branches };
static const struct facet facet_cycles = { 1, take_cycles, sort_key_needs_branches };

static void print_prediction(const struct key_context *context, const uint64_t *value,
			     struct text *text)
{
	if (*value)
		text_putc(text, (char)*value);
	else
		text_puts(text, "N/A");
}

static void print_cycles(const struct key_context *context, const uint64_t *value,
			 struct text *text)
{
	if (*value)
		text_add_decimal(text, *value, 0);
	else
		text_putc(text, '-');
}

const struct sort_key branch_keys[] = {
	{ "mispredict", nullptr, "Branch Mispredicted", &facet_prediction, nullptr,
	  print_prediction },
	{ "cycles", nullptr, "Basic Block Cycles", &facet_cycles, nullptr, print_cycles },
	{},
};
