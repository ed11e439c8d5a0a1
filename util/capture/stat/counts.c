#include "util/capture/stat/counts.h"

#include <math.h>

#include "util/base/file.h"
#include "util/base/parse.h"
#include "util/capture/host/procfs.h"
#include "util/capture/host/sysfs.h"

void series_add(struct series *series, double value)
{
	double step = value - series->mean;
	series->mean += step / (double)++series->len;
	series->squares += step * (value - series->mean);
}

double series_error(const struct series *series)
{
	double len = (double)series->len;
	return len < 2 ? 0 : sqrt(series->squares / (len - 1) / len);
}

static long node_of(const char *cpu_directory, struct arena *arena)
{
	AUTO_VEC string_vec names = {};
	sysfs_list(cpu_directory, arena, &names);
	vec_for_each(name, &names)
		if (starts_with(*name, "node"))
			return strtol(*name + strlen("node"), nullptr, 10);
	return 0;
}

static char *name_of_cpu(struct counts *counts, int cpu)
{
	AUTO_FREE char *directory = xasprintf("%s/devices/system/cpu/cpu%d", sysfs_root(), cpu);
	if (counts->unit == COUNT_PER_CPU)
		return xasprintf("%d", cpu);
	if (counts->unit == COUNT_PER_NODE)
		return xasprintf("N%ld", node_of(directory, &counts->arena));
	static const char *const levels[][2] = { { "S", "topology/physical_package_id" },
						 { "-D", "topology/die_id" },
						 { "-C", "topology/core_id" } };
	struct text name = {};
	for (unsigned int i = 0; i <= COUNT_PER_SOCKET - counts->unit; i++) {
		long id = sysfs_number(directory, levels[i][1]);
		text_printf(&name, "%s%ld", levels[i][0], MAX(id, 0));
	}
	return text_take(&name);
}

static uint32_t place_named(struct counts *counts, const char *name)
{
	vec_for_each(place, &counts->places)
		if (!strcmp(place->name, name))
			return place - counts->places.at;
	vec_push(&counts->places, (struct count_place){ arena_strdup(&counts->arena, name) });
	return counts->places.len - 1;
}

static void place_threads(struct counts *counts, const struct counters *counters)
{
	counts->places.len = 0;
	vec_for_each(thread, &counters->threads) {
		AUTO_FREE char *comm = procfs_thread_name(thread->pid, thread->tid);
		vec_push(&counts->place_of, counts->places.len);
		vec_push(&counts->places,
			 (struct count_place){ arena_strdup(&counts->arena, comm ?: "unknown"),
					       thread->tid });
	}
}

void counts_prepare(struct counts *counts, const struct counters *counters)
{
	counts->place_of.len = 0;
	if (counts->unit == COUNT_PER_THREAD) {
		place_threads(counts, counters);
	} else {
		vec_for_each(cpu, &counters->cpus) {
			AUTO_FREE char *name =
				counts->unit == COUNT_TOTAL ? nullptr : name_of_cpu(counts, *cpu);
			vec_push(&counts->place_of, place_named(counts, name ?: ""));
		}
	}
	vec_resize(&counts->cells, counts->specs->len * counts->places.len);
	vec_resize(&counts->supported, counts->specs->len);
	for (size_t event = 0; event < counts->specs->len; event++)
		counts->supported.at[event] = counters_supported(counters, event);
}

/* The descriptors of one event in one place. */
struct sum {
	uint32_t descriptors;
	double raw, enabled, running;
	double scaled, enabled_if_run; /* of the descriptors that ran at all */
};
typedef VEC(struct sum) sum_vec;

static void sum_add(struct sum *sum, struct counter_reading now, struct counter_reading before)
{
	double value = (double)(now.value - before.value);
	double enabled = (double)(now.enabled - before.enabled);
	double running = (double)(now.running - before.running);
	sum->descriptors++;
	sum->raw += value;
	sum->enabled += enabled;
	sum->running += running;
	if (running > 0) {
		sum->scaled += value * (enabled / running);
		sum->enabled_if_run += enabled;
	}
}

static void read_sums(const struct counts *counts, const struct counters *counters,
		      counter_reading_vec *earlier, sum_vec *sums)
{
	size_t rows = counters->cpus.len, columns = counters->threads.len;
	vec_resize(sums, counts->cells.len);
	vec_resize(earlier, counts->specs->len * rows * columns);
	for (size_t i = 0; i < earlier->len; i++) {
		size_t event = i / columns / rows, row = i / columns % rows, column = i % columns;
		struct counter_reading now;
		if (!counters_read(counters, event, row, column, &now))
			continue;
		size_t place = counts->place_of.at[counts->unit == COUNT_PER_THREAD ? column : row];
		sum_add(&sums->at[event * counts->places.len + place], now, earlier->at[i]);
		earlier->at[i] = now;
	}
}

/* As "cpu_core/cycles/" and "cpu_atom/cycles/" are. */
static bool are_twins(const struct event_spec *a, const struct event_spec *b)
{
	const char *a_terms = strchr(a->name, '/'), *b_terms = strchr(b->name, '/');
	return a_terms && b_terms && a->pmu && b->pmu && strcmp(a->pmu, b->pmu) != 0 &&
	       !strcmp(a_terms, b_terms);
}

/*
 * A task's event stays enabled while the task is on a CPU that the event is not for, and that time
 * must not be made up for. Only the event's twins on the other kinds of core can tell it from time
 * that was lost to multiplexing.
 */
static double scale_up(const struct counts *counts, const struct counters *counters,
		       const sum_vec *sums, size_t event, size_t place)
{
	const struct event_spec *spec = &counts->specs->at[event];
	const struct target *target = counters->target;
	const struct sum *sum = &sums->at[event * counts->places.len + place];
	bool of_tasks = target->kind != TARGET_CPUS && !spec->uncore;
	if (counts->unscaled || (of_tasks && target->cpus.len < target->online.len))
		return sum->raw;
	if (!of_tasks || !spec->cpus.len || spec->cpus.len >= target->online.len)
		return sum->scaled * (sum->enabled / sum->enabled_if_run);
	double running = sum->running;
	size_t cpus = spec->cpus.len;
	for (size_t other = 0; other < counts->specs->len && cpus < target->online.len; other++) {
		if (are_twins(spec, &counts->specs->at[other])) {
			running += sums->at[other * counts->places.len + place].running;
			cpus += counts->specs->at[other].cpus.len;
		}
	}
	return cpus < target->online.len ? sum->raw : sum->raw * MAX(sum->enabled / running, 1);
}

static void add_timer(struct count *count, enum event_timer timer, struct count_times times)
{
	count->descriptors = 1;
	if (timer != TIMER_DURATION && !times.has_usage)
		return;
	uint64_t value = timer == TIMER_DURATION ? times.elapsed
			 : timer == TIMER_USER	 ? times.user
						 : times.system;
	series_add(&count->value, (double)value);
	count->enabled = count->running += (double)value;
}

void counts_add(struct counts *counts, const struct counters *counters,
		counter_reading_vec *earlier, struct count_times times)
{
	AUTO_VEC sum_vec sums = {};
	read_sums(counts, counters, earlier, &sums);
	for (size_t i = 0; i < sums.len; i++) {
		size_t event = i / counts->places.len, place = i % counts->places.len;
		struct count *count = &counts->cells.at[i];
		const struct sum *sum = &sums.at[i];
		if (counts->specs->at[event].timer) {
			if (!place)
				add_timer(count, counts->specs->at[event].timer, times);
			continue;
		}
		count->descriptors = sum->descriptors;
		count->enabled += sum->enabled;
		count->running += sum->running;
		if (sum->enabled_if_run > 0)
			series_add(&count->value, scale_up(counts, counters, &sums, event, place));
	}
	series_add(&counts->elapsed, (double)times.elapsed);
	if (times.has_usage) {
		series_add(&counts->user, (double)times.user);
		series_add(&counts->system, (double)times.system);
	}
}

void counts_clear(struct counts *counts)
{
	vec_for_each(count, &counts->cells)
		*count = (struct count){};
	counts->elapsed = counts->user = counts->system = (struct series){};
}

void counts_release(struct counts *counts)
{
	vec_release(&counts->places);
	vec_release(&counts->cells);
	vec_release(&counts->supported);
	vec_release(&counts->place_of);
	arena_release(&counts->arena);
}
