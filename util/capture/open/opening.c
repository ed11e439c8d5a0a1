/* counters_open(): fits the events to the kernel, and keeps up with threads that come and go. */
#include "util/capture/open/counters.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "util/base/keymap.h"
#include "util/base/parse.h"
#include "util/capture/host/procfs.h"
#include "util/capture/open/fallback.h"
#include "util/capture/open/libperf.h"
#include "util/capture/open/refusal.h"

enum {
	OTHER_DESCRIPTORS = 32,	 /* what the rest of perch cannot do without */
	SPARE_DESCRIPTORS = 512, /* and what it can use */
	MOST_SCANS = 32,
	MOST_FRESH_STARTS = 4,
	MOST_PRECISION = 3,
	STAGGER_STEPS = 61,
};

/* The state of one counters_open(). */
struct opening {
	struct counters *counters;
	VEC(struct perf_event_attr) asked; /* by event, before any fall-back */
	VEC(bool) absent;		   /* by event */
	struct keymap known_tids;
	bool regrouped; /* a weak group was split, so everything must be opened again */
};

static void opening_release(struct opening *opening)
{
	vec_release(&opening->asked);
	vec_release(&opening->absent);
	keymap_release(&opening->known_tids);
}

static bool tasks_on_any_cpu(const struct counters *counters)
{
	const struct target *target = counters->target;
	if (counters->use == COUNTERS_SAMPLE)
		return target->per_thread;
	return target->kind != TARGET_CPUS && target->cpus.len == target->online.len;
}

static bool opens_on(const struct counters *counters, const struct event_spec *spec, int cpu)
{
	if (cpu < 0 || (tasks_on_any_cpu(counters) && !spec->uncore))
		return cpu < 0 && !spec->uncore && tasks_on_any_cpu(counters);
	if (spec->cpus.len && !ranges_contain(&spec->cpus, cpu))
		return false;
	/* A task can map a file on one CPU, and then run it on another. */
	bool tracks = spec->attr.type == PERF_TYPE_SOFTWARE &&
		      spec->attr.config == PERF_COUNT_SW_DUMMY && spec->attr.mmap;
	return tracks || ranges_contain(&counters->target->cpus, cpu);
}

static void add_row_if_used(struct counters *counters, int cpu)
{
	vec_for_each(spec, counters->specs)
		if (opens_on(counters, spec, cpu)) {
			vec_push(&counters->cpus, cpu);
			return;
		}
}

static bool inherits(const struct counters *counters)
{
	const struct target *target = counters->target;
	if (target->kind == TARGET_CPUS)
		return false;
	if (counters->use == COUNTERS_COUNT)
		return target->inherit;
	/* The kernel maps no ring for an inherited event that is not bound to a CPU. */
	return !target->per_thread &&
	       (target->kind == TARGET_THREADS ? target->inherit_asked : target->inherit);
}

static void prepare_attrs(struct opening *opening)
{
	const struct counters *counters = opening->counters;
	for (size_t i = 0; i < counters->specs->len; i++) {
		struct event_spec *spec = &counters->specs->at[i];
		spec->attr.size = sizeof(spec->attr);
		if (!(spec->terms & TERM_INHERIT))
			spec->attr.inherit = inherits(counters) && !spec->uncore;
		if (spec->max_precision)
			spec->attr.precise_ip = MOST_PRECISION;
		vec_push(&opening->asked, spec->attr);
	}
}

static struct error *make_room(struct counters *counters)
{
	uint64_t needed = OTHER_DESCRIPTORS;
	vec_for_each(spec, counters->specs)
		vec_for_each(cpu, &counters->cpus)
			if (opens_on(counters, spec, *cpu))
				needed += spec->uncore ? 1 : counters->threads.len;
	struct rlimit limit;
	getrlimit(RLIMIT_NOFILE, &limit);
	if (needed > limit.rlim_max)
		return error_format("%zu threads need %lu descriptors, and the hard limit is %lu; "
				    "run 'ulimit -n %lu' as root, or choose fewer events, threads "
				    "(-t) or CPUs (-C)",
				    counters->threads.len, needed, limit.rlim_max, needed);
	if (needed + SPARE_DESCRIPTORS <= limit.rlim_cur)
		return nullptr;
	counters->original_file_limit = counters->original_file_limit ?: limit.rlim_cur;
	limit.rlim_cur = limit.rlim_max;
	return setrlimit(RLIMIT_NOFILE, &limit)
		       ? error_errno(errno, "cannot raise the descriptor limit to %lu", needed)
		       : nullptr;
}

static struct perf_event_attr attr_for_row(const struct event_spec *spec, size_t row)
{
	struct perf_event_attr attr = spec->attr;
	uint64_t step = spec->stagger ? attr.sample_period * (row % STAGGER_STEPS) / 1000 : 0;
	attr.sample_period = attr.freq ? attr.sample_period - step : attr.sample_period + step;
	return attr;
}

/* Gives the errno, or 0. The first descriptor of an event settles its attr. */
static int open_cell(struct counters *counters, size_t event, size_t row, size_t column)
{
	struct event_spec *spec = &counters->specs->at[event];
	struct matrix *matrix = counters->matrices.at[event];
	pid_t tid = spec->uncore ? -1 : counters->threads.at[column].tid;
	int group_fd =
		spec->leader == event ? -1 : counters_fd(counters, spec->leader, row, column);
	spec->attr.disabled = spec->leader == event;
	for (;;) {
		struct perf_event_attr attr = attr_for_row(spec, row);
		int fd = kernel_event_open(&attr, tid, counters->cpus.at[row], group_fd);
		if (fd >= 0) {
			matrix_put(matrix, row, column, fd, &attr, spec->members);
			return 0;
		}
		if (fd == -ESRCH || matrix_population(matrix) || !fallback_weaken(spec, -fd))
			return -fd;
	}
}

static bool means_absent(const struct event_spec *spec, int code)
{
	if (code == EINVAL)
		return spec->attr.type != PERF_TYPE_BREAKPOINT;
	return code == ENOENT || code == EOPNOTSUPP || code == ENXIO;
}

/* null if the opening can go on without this descriptor. */
static struct error *handle_refusal(struct opening *opening, size_t event, int cpu, pid_t tid,
				    int code)
{
	struct counters *counters = opening->counters;
	struct event_specs *specs = counters->specs;
	const struct event_spec *spec = &specs->at[event];
	bool in_group = spec->leader != event;
	if (code == EMFILE)
		return error_format(
			"out of descriptors; raise 'ulimit -n', or choose fewer events, "
			"threads (-t) or CPUs (-C)");
	if (in_group && (spec->weak_group || specs->at[spec->leader].weak_group)) {
		fallback_split_group(specs, spec->leader);
		opening->regrouped = true;
		return nullptr;
	}
	/* A group that is too large is the user's mistake, and no gap in the machine. */
	if (counters->use == COUNTERS_COUNT && means_absent(spec, code) &&
	    !counters_supported(counters, event) && !refusal_of(&HARMLESS_ATTR(), tid, cpu) &&
	    refusal_of(&spec->attr, tid, cpu)) {
		opening->absent.at[event] = true;
		if (!in_group && spec->members > 1) {
			fallback_split_group(specs, spec->leader);
			opening->regrouped = true;
		}
		return nullptr;
	}
	return refusal_explain(spec, in_group, tid, cpu, code);
}

static void drop_thread(struct counters *counters, size_t column)
{
	for (size_t event = 0; event < counters->specs->len; event++)
		if (!counters->specs->at[event].uncore)
			matrix_close_column(counters->matrices.at[event], column);
}

static struct error *open_thread(struct opening *opening, size_t column)
{
	struct counters *counters = opening->counters;
	for (size_t event = 0; event < counters->specs->len && !opening->regrouped; event++) {
		const struct event_spec *spec = &counters->specs->at[event];
		if (spec->uncore && counters_supported(counters, event))
			continue;
		pid_t tid = spec->uncore ? -1 : counters->threads.at[column].tid;
		for (size_t row = 0; row < counters->cpus.len; row++) {
			int cpu = counters->cpus.at[row];
			if (opening->absent.at[event] || opening->regrouped ||
			    !opens_on(counters, spec, cpu))
				continue;
			int code = open_cell(counters, event, row, column);
			/* A thread that exits half way can give other codes than ESRCH. */
			if (code && tid > 0 &&
			    (code == ESRCH || refusal_of(&HARMLESS_ATTR(), tid, cpu) == ESRCH)) {
				drop_thread(counters, column);
				return nullptr;
			}
			if (code)
				TRY(handle_refusal(opening, event, cpu, tid, code));
		}
	}
	return nullptr;
}

/* Adds a column for each thread that has none. */
static void find_new_threads(struct opening *opening, target_thread_vec *found)
{
	AUTO_VEC target_thread_vec now = {};
	target_list_threads(opening->counters->target, &now);
	vec_for_each(thread, &now) {
		uint32_t known = opening->known_tids.len;
		if (keymap_add(&opening->known_tids, KEY(thread->tid)) == known)
			vec_push(found, *thread);
	}
}

static struct error *open_new_threads(struct opening *opening)
{
	struct counters *counters = opening->counters;
	size_t first = counters->threads.len;
	find_new_threads(opening, &counters->threads);
	if (first == counters->threads.len)
		return nullptr;
	TRY(make_room(counters));
	vec_for_each(matrix, &counters->matrices)
		matrix_widen(*matrix, counters->threads.len);
	for (size_t column = first; column < counters->threads.len; column++)
		TRY(open_thread(opening, column));
	return nullptr;
}

static struct error *open_afresh(struct opening *opening)
{
	struct counters *counters = opening->counters;
	do {
		counters_clear(counters);
		keymap_clear(&opening->known_tids);
		opening->regrouped = false;
		while (counters->matrices.len < counters->specs->len)
			vec_push(&counters->matrices, matrix_create(counters->cpus.len));
		TRY(open_new_threads(opening));
	} while (opening->regrouped);
	counters->first_late = counters->threads.len;
	return nullptr;
}

/*
 * A thread that starts before its creator is opened inherits nothing, and nothing tells it from one
 * that did inherit. So every new thread is opened, and the recorder drops what then comes twice.
 * One quiet scan is not enough: a listing can skip a thread when its neighbour exits.
 */
static struct error *open_late_threads(struct opening *opening)
{
	for (int scans = 0, quiet = 0; scans < MOST_SCANS && quiet < 2; scans++) {
		size_t before = opening->counters->threads.len;
		TRY(open_new_threads(opening));
		quiet = opening->counters->threads.len == before ? quiet + 1 : 0;
	}
	return nullptr;
}

/* Counts that came twice cannot be dropped, so counting needs an opening that no thread raced. */
static struct error *reopen_until_unraced(struct opening *opening, bool quiet)
{
	for (int starts = 1;; starts++) {
		AUTO_VEC target_thread_vec late = {};
		find_new_threads(opening, &late);
		if (!late.len)
			return nullptr;
		if (starts == MOST_FRESH_STARTS) {
			if (!quiet)
				notice("%zu threads started while the counters were being opened, "
				       "and may be left out",
				       late.len);
			return nullptr;
		}
		TRY(open_afresh(opening));
	}
}

static struct error *check_opened(const struct opening *opening)
{
	const struct counters *counters = opening->counters;
	for (size_t event = 0; event < counters->specs->len; event++) {
		if (counters_supported(counters, event) || opening->absent.at[event])
			continue;
		const struct event_spec *spec = &counters->specs->at[event];
		vec_for_each(cpu, &counters->cpus)
			if (opens_on(counters, spec, *cpu))
				return error_format("the target has already exited");
		/* On a hybrid CPU, -C can leave out one kind of core. */
		if (!counters->cpus.len || spec->uncore)
			return error_format("cannot open '%s' on any of the chosen CPUs; remove -C",
					    spec->name);
	}
	return nullptr;
}

static struct error *apply_filter(const struct counters *counters, size_t event)
{
	const struct event_spec *spec = &counters->specs->at[event];
	for (size_t row = 0; spec->filter && row < counters->cpus.len; row++)
		for (size_t column = 0; column < counters->threads.len; column++) {
			int fd = counters_fd(counters, event, row, column);
			if (fd >= 0 && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, spec->filter))
				return error_format(
					"the kernel rejects the filter '%s' of '%s'; use "
					"the event's fields, as in 'common_pid != 1'",
					spec->filter, spec->name);
		}
	return nullptr;
}

static void announce_fallbacks(const struct opening *opening, bool quiet)
{
	const struct counters *counters = opening->counters;
	bool lost_kernel = false, lost_physical = false;
	for (size_t event = 0; event < counters->specs->len; event++) {
		struct event_spec *spec = &counters->specs->at[event];
		const struct perf_event_attr *asked = &opening->asked.at[event];
		lost_physical |=
			!!(asked->sample_type & ~spec->attr.sample_type & PERF_SAMPLE_PHYS_ADDR);
		if (spec->attr.exclude_kernel && !asked->exclude_kernel) {
			fallback_name_user_only(counters->specs, spec);
			lost_kernel = true;
		}
	}
	if (quiet || (!lost_kernel && !lost_physical))
		return;
	notice("%s %s%s%s: kernel.perf_event_paranoid is %ld; for more, run 'sudo sysctl "
	       "kernel.perf_event_paranoid=1'",
	       counters->use == COUNTERS_COUNT ? "counting" : "sampling",
	       lost_kernel ? "user mode only" : "", lost_kernel && lost_physical ? ", " : "",
	       lost_physical ? "without physical addresses" : "",
	       procfs_kernel_setting("perf_event_paranoid", 2));
}

struct error *counters_open(struct event_specs *specs, const struct target *target,
			    enum counters_use use, bool quiet, struct counters **ret)
{
	AUTO(counters_drop) struct counters *counters = xmalloc(sizeof(*counters));
	*counters = (struct counters){ .specs = specs, .target = target, .use = use };
	add_row_if_used(counters, -1);
	vec_for_each(cpu, &target->online)
		add_row_if_used(counters, (int)*cpu);

	AUTO(opening_release) struct opening opening = { counters, .known_tids = KEYMAP(1, 0) };
	vec_resize(&opening.absent, specs->len);
	prepare_attrs(&opening);
	TRY(open_afresh(&opening));
	if (target->kind == TARGET_PROCESSES && inherits(counters))
		TRY(use == COUNTERS_SAMPLE ? open_late_threads(&opening)
					   : reopen_until_unraced(&opening, quiet));
	TRY(check_opened(&opening));
	for (size_t event = 0; event < specs->len; event++)
		TRY(apply_filter(counters, event));
	announce_fallbacks(&opening, quiet);
	*ret = STEAL(counters);
	return nullptr;
}
