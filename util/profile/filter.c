#include "util/profile/filter.h"

#include <math.h>

#include "util/base/clock.h"

/* Seconds with up to nine decimals, exactly. An empty string leaves the result as it is. */
static bool parse_seconds(char *string, uint64_t *ret)
{
	if (!*string)
		return true;
	const char *whole = strsep(&string, "."), *decimals = string ?: "";
	uint64_t seconds = 0, fraction = 0;
	if (strlen(decimals) > 9 || (*whole && !parse_u64(whole, &seconds)) ||
	    (*decimals && !parse_u64(decimals, &fraction)) ||
	    seconds >= UINT64_MAX / NANOSECONDS_PER_SECOND)
		return false;
	for (size_t digits = strlen(decimals); digits < 9; digits++)
		fraction *= 10;
	*ret = seconds * NANOSECONDS_PER_SECOND + fraction;
	return true;
}

static bool parse_absolute(char *item, struct time_range *range)
{
	*range = (struct time_range){ 0, UINT64_MAX };
	char *start = strsep(&item, ",");
	return parse_seconds(start, &range->first) && (!item || parse_seconds(item, &range->last));
}

/* "10%-20%", "10%/2" for the second tenth, or "10%" for the first. */
static bool parse_relative(const char *item, const struct features *features,
			   struct time_range *range)
{
	char *end;
	double from = 0, to = strtod(item, &end);
	if (starts_with(end, "%-")) {
		from = to;
		to = strtod(end + 2, &end);
		if (strcmp(end, "%") != 0)
			return false;
	} else if (strcmp(end, "%") != 0) {
		uint64_t slice;
		if (!starts_with(end, "%/") || !parse_u64(end + 2, &slice))
			return false;
		from = to * ((double)slice - 1);
		to *= (double)slice;
	}
	if (!(from >= 0 && from < to && to <= 100))
		return false;
	long double span = features->last_sample_time - features->first_sample_time;
	range->first = features->first_sample_time + (uint64_t)roundl(span * from / 100);
	range->last = features->first_sample_time + (uint64_t)roundl(span * to / 100) - (to < 100);
	return true;
}

static struct error *parse_times(struct filter *filter, const char *list,
				 const struct features *features)
{
	bool relative = strchr(list, '%');
	if (relative && !features->last_sample_time)
		return error_format("the recording does not say when it starts and ends; give "
				    "seconds, as 'perch script' prints them");
	AUTO_TEXT struct text copy = {};
	for (const char *c = list; *c; c++)
		if (*c != ' ' || !(c[1] == ',' || (copy.len && *vec_last(&copy) == ',')))
			text_putc(&copy, *c);
	text_string(&copy);
	char *rest = copy.at;
	for (char *item; (item = strtok_r(rest, relative ? ", " : " ", &rest));) {
		struct time_range range;
		if (!(relative ? parse_relative(item, features, &range)
			       : parse_absolute(item, &range)) ||
		    range.first > range.last)
			return error_usage("'%s' is not START,STOP in seconds, 10%%-20%% or 10%%/2",
					   list);
		vec_push(&filter->times, range);
	}
	return nullptr;
}

static bool has_cpu(const struct event *event)
{
	return event->attr.sample_type & PERF_SAMPLE_CPU;
}

static bool has_time(const struct event *event)
{
	return event->attr.sample_type & PERF_SAMPLE_TIME;
}

struct error *filter_init(struct filter *filter, const struct profile_options *options,
			  const struct recording *recording)
{
	TRY(error_wrap(parse_times(filter, options->time ?: "", &recording->features), "--time"));
	TRY(error_wrap(parse_ranges(options->cpus ?: "", &filter->cpus), "--cpu"));
	TRY(error_wrap(parse_ranges(options->pids ?: "", &filter->pids), "--pid"));
	TRY(error_wrap(parse_ranges(options->tids ?: "", &filter->tids), "--tid"));
	if (filter->cpus.len && !recording_has(recording, has_cpu))
		return error_format("--cpu: the samples have no CPU; record with --sample-cpu");
	if (filter->times.len && !recording_has(recording, has_time))
		return error_format(
			"--time: the samples have no time; record without --per-thread");
	return nullptr;
}

void filter_release(struct filter *filter)
{
	vec_release(&filter->times);
	vec_release(&filter->cpus);
	vec_release(&filter->pids);
	vec_release(&filter->tids);
}

static bool admits(const u32_vec *list, uint32_t number)
{
	return !list->len || ranges_contain(list, number);
}

bool filter_has_time(const struct filter *filter, uint64_t time)
{
	bool in_time = !filter->times.len;
	vec_for_each(range, &filter->times)
		in_time |= time >= range->first && time <= range->last;
	return in_time;
}

bool filter_has_moment(const struct filter *filter, uint64_t time, uint32_t cpu)
{
	return filter_has_time(filter, time) && admits(&filter->cpus, cpu);
}

bool filter_has_thread(const struct filter *filter, uint32_t pid, uint32_t tid)
{
	return admits(&filter->pids, pid) && admits(&filter->tids, tid);
}
