#include "util/capture/open/counters.h"

#include <perf/evsel.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "util/capture/open/fallback.h"
#include "util/capture/open/libperf.h"
#include "util/capture/open/refusal.h"

void counters_clear(struct counters *counters)
{
	vec_for_each(matrix, &counters->matrices)
		matrix_destroy(*matrix);
	counters->matrices.len = counters->threads.len = 0;
}

void counters_close(struct counters *counters)
{
	counters_clear(counters);
	struct rlimit limit;
	if (counters->original_file_limit && !getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = counters->original_file_limit;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
	vec_release(&counters->matrices);
	vec_release(&counters->threads);
	vec_release(&counters->cpus);
	free(counters);
}

bool counters_supported(const struct counters *counters, size_t event)
{
	return matrix_population(counters->matrices.at[event]);
}

int counters_fd(const struct counters *counters, size_t event, size_t row, size_t column)
{
	return matrix_fd(counters->matrices.at[event], row, column);
}

bool counters_read(const struct counters *counters, size_t event, size_t row, size_t column,
		   struct counter_reading *ret)
{
	struct perf_counts_values values;
	if (!matrix_read(counters->matrices.at[event], row, column, &values))
		return false;
	*ret = (struct counter_reading){ values.val, values.ena, values.run, values.lost };
	return true;
}

/* Members are opened enabled, and run whenever their leader does. */
static void control(const struct counters *counters, size_t leader, unsigned long request)
{
	for (size_t column = 0; column < counters->threads.len; column++)
		for (size_t row = 0; row < counters->cpus.len; row++) {
			int fd = counters_fd(counters, leader, row, column);
			if (fd >= 0)
				ioctl(fd, request, 0);
		}
}

void counters_enable(const struct counters *counters)
{
	for (size_t event = 0; event < counters->specs->len; event++)
		if (counters->specs->at[event].leader == event)
			counters_enable_event(counters, event);
}

void counters_disable(const struct counters *counters)
{
	for (size_t event = 0; event < counters->specs->len; event++)
		if (counters->specs->at[event].leader == event)
			control(counters, event, PERF_EVENT_IOC_DISABLE);
}

void counters_enable_event(const struct counters *counters, size_t event)
{
	size_t leader = counters->specs->at[event].leader;
	control(counters, leader, PERF_EVENT_IOC_ENABLE);
	/* A thread that was being created meanwhile can have inherited the event as disabled. */
	if (counters->specs->at[leader].attr.inherit)
		control(counters, leader, PERF_EVENT_IOC_ENABLE);
}

bool counters_probe(const struct event_spec *spec)
{
	struct event_spec trial = *spec;
	trial.attr.disabled = 1;
	int cpu = spec->cpus.len ? (int)spec->cpus.at[0] : spec->uncore ? 0 : -1;
	int code;
	while ((code = refusal_of(&trial.attr, spec->uncore ? -1 : 0, cpu)))
		if (!fallback_weaken(&trial, code))
			return false;
	return true;
}
