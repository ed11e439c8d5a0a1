#include "util/analysis/sharing/spots.h"

#include "util/profile/trace.h"

/* A timer's cost is an upper bound, and needs a margin. A transfer is a fact. */
constexpr double LEAST_INFERRED_PERCENT = 2.0;
constexpr double LEAST_PROVEN_PERCENT = 0.1;
#define SELDOM_PERCENT 10

#define HOW_TO_RECORD "record with 'perch c2c record -- COMMAND'"

const char *sharing_source_name(enum sharing_source source)
{
	static const char *const names[] = { [SHARING_TIMER] = "timer",
					     [SHARING_PEBS] = "pebs",
					     [SHARING_IBS] = "ibs",
					     [SHARING_SPE] = "spe" };
	return names[source];
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { [VERDICT_UNKNOWN] = "unknown",
					     [VERDICT_FALSE] = "false-sharing",
					     [VERDICT_TRUE] = "true-sharing",
					     [VERDICT_BOTH] = "both" };
	return names[verdict];
}

const char *printable(struct sharing *sharing, const char *name)
{
	if (!name)
		return nullptr;
	AUTO_TEXT struct text text = {};
	text_add_name(&text, name);
	return arena_strdup(&sharing->arena, text_string(&text));
}

static const struct event *first_event_with(const struct profile *profile,
					    enum address_source source)
{
	vec_for_each(event, &profile->recording->events)
		if (!(*event)->internal && event_address_source(profile, *event) == source)
			return *event;
	return nullptr;
}

static const struct event *best_event(const struct profile *profile)
{
	return first_event_with(profile, ADDRESSES_HARDWARE)
		       ?: first_event_with(profile, ADDRESSES_REGISTERS);
}

static enum sharing_source source_of(const struct profile *profile, const struct event *event)
{
	if (event_address_source(profile, event) == ADDRESSES_REGISTERS)
		return SHARING_TIMER;
	if (profile->trace && trace_has_event(profile->trace, event))
		return SHARING_SPE;
	const char *pmu = features_pmu_name(&profile->recording->features, event->attr.type);
	return strstr(pmu ?: event->name, "ibs") ? SHARING_IBS : SHARING_PEBS;
}

/* Loads and stores are separate events, and so is one counter on each kind of core. */
static bool goes_with(const struct profile *profile, const struct event *event,
		      const struct event *first)
{
	enum address_source source = event_address_source(profile, first);
	if (event->internal || event_address_source(profile, event) != source)
		return false;
	return source == ADDRESSES_HARDWARE || event == first ||
	       (event->attr.type == PERF_TYPE_HARDWARE && first->attr.type == PERF_TYPE_HARDWARE &&
		event->attr.config != first->attr.config &&
		(uint32_t)event->attr.config == (uint32_t)first->attr.config);
}

static struct error *choose_events(struct contention *contention)
{
	const struct profile *profile = contention->profile;
	const struct event *first = best_event(profile);
	const char *path = profile->recording->path;
	if (!first)
		return error_format(
			"'%s' has no data addresses and no registers, so it cannot show "
			"sharing; " HOW_TO_RECORD,
			path);
	if (profile->options.itrace)
		return error_usage("--itrace would count a record several times; leave it out");
	struct sharing *result = contention->result;
	result->source = source_of(profile, first);
	if (result->source == SHARING_TIMER &&
	    ~first->attr.sample_type & (PERF_SAMPLE_TIME | PERF_SAMPLE_TID))
		return error_format("the samples of '%s' have no time or no thread, so they cannot "
				    "show sharing; " HOW_TO_RECORD,
				    path);
	if (result->source == SHARING_TIMER && contention->options->transfers)
		return error_usage("-d chooses among hardware's hits, and '%s' has only timer "
				   "samples; leave it out",
				   path);
	vec_for_each(event, &profile->recording->events)
		if (*vec_push(&contention->events, goes_with(profile, *event, first)))
			vec_push(&result->events, printable(result, (*event)->name));
	return nullptr;
}

static struct error *check_basis(const struct contention *contention)
{
	const struct sharing_basis *basis = &contention->result->basis;
	const char *path = contention->profile->recording->path;
	if (!basis->samples)
		return error_format("'%s' has no memory samples, so it cannot show sharing; record "
				    "a longer run",
				    path);
	const struct sharing *result = contention->result;
	if (result->source != SHARING_TIMER && !result->counts.loads &&
	    !contention->options->counts_only)
		return error_format("'%s' has no sampled loads, and only they show contention; "
				    "record loads too",
				    path);
	if (basis->addressed)
		return nullptr;
	if (basis->samples < FEW_SAMPLES)
		return error_format("'%s' has too few samples to show sharing; record a longer run",
				    path);
	if (basis->undecodable > 50)
		return error_format("no sample of '%s' gives an address, since there is no code to "
				    "decode for %s; use --symfs, 'perch archive' or --vmlinux",
				    path, basis->worst_undecodable);
	return error_format(
		"no sample of '%s' has a data address, so it cannot show sharing; " HOW_TO_RECORD,
		path);
}

static void contention_release(struct contention *contention)
{
	if (contention->result)
		sharing_free(contention->result);
	vec_release(&contention->events);
	spots_release(&contention->spots);
	vec_release(&contention->lines);
	keymap_release(&contention->unresolved);
}

struct error *sharing_find(struct profile *profile, const struct sharing_options *options,
			   struct sharing **ret)
{
	struct sharing *result = xcalloc(1, sizeof(*result));
	AUTO(contention_release)
	struct contention contention = { profile, options, result,
					 .unresolved = KEYMAP(PLACE_WORDS, 1) };
	result->cacheline_size = profile->cacheline_size;
	result->span = profile->cacheline_size << options->double_lines;
	TRY(choose_events(&contention));
	profile_keep(profile);
	TRY(result->source == SHARING_TIMER ? contention_from_timer(&contention)
					    : contention_from_hardware(&contention));
	TRY(check_basis(&contention));
	double usual_limit = contention.proven ? LEAST_PROVEN_PERCENT : LEAST_INFERRED_PERCENT;
	result->percent_limit = options->percent_limit ?: options->show_all ? 0 : usual_limit;
	if (!options->counts_only)
		contention_conclude(&contention);
	*ret = STEAL(contention.result);
	return nullptr;
}

enum sharing_doubt sharing_doubt(const struct sharing *sharing)
{
	const struct sharing_basis *basis = &sharing->basis;
	if (basis->thin_cost >= MAX(sharing->percent_limit, LEAST_UNJUDGED_PERCENT))
		return DOUBT_UNJUDGED;
	if (sharing->source == SHARING_TIMER && basis->threads > 1 &&
	    basis->concurrent < SELDOM_PERCENT)
		return DOUBT_SELDOM_AT_ONCE;
	return sharing->unresolved.len ? DOUBT_UNRESOLVED : DOUBT_NONE;
}

void finding_release(struct sharing_finding *finding)
{
	vec_for_each(access, &finding->accesses)
		vec_release(&access->cpus);
	vec_release(&finding->accesses);
	vec_release(&finding->distance.cpus);
	vec_release(&finding->distance.nodes);
	vec_release(&finding->fix.edits);
}

void sharing_free(struct sharing *sharing)
{
	vec_for_each(finding, &sharing->findings)
		finding_release(finding);
	vec_release(&sharing->findings);
	vec_release(&sharing->unresolved);
	vec_release(&sharing->events);
	arena_release(&sharing->arena);
	free(sharing);
}
