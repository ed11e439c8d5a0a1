/* Which samples count: --time, --cpu, --pid and --tid. */
#pragma once

#include "util/base/parse.h"
#include "util/profile/profile.h"

struct time_range {
	uint64_t first, last;
};

/* An empty list lets everything through. */
struct filter {
	VEC(struct time_range) times;
	u32_vec cpus, pids, tids;
};

struct error *filter_init(struct filter *filter, const struct profile_options *options,
			  const struct recording *recording);
void filter_release(struct filter *filter);

static inline bool filter_is_empty(const struct filter *filter)
{
	return !(filter->times.len | filter->cpus.len | filter->pids.len | filter->tids.len);
}

bool filter_has_time(const struct filter *filter, uint64_t time);
bool filter_has_moment(const struct filter *filter, uint64_t time, uint32_t cpu);
bool filter_has_thread(const struct filter *filter, uint32_t pid, uint32_t tid);
