/*
 * Collects a timer's accesses. The first scan finds the lines that several threads touch and one
 * writes, which in most programs are few; the second keeps every touch of those.
 */
#include "util/analysis/sharing/timeline.h"

#include "util/analysis/sharing/census.h"

enum {
	USE_TOUCHED = 1 << 0,
	USE_WRITTEN = 1 << 1,
	USE_SHARED = 1 << 2,
	USE_THREAD_SHIFT = 32,
};

struct timer_worker {

	struct census census;
	uint64_t period;
	struct keymap uses;	   /* from a line to its USE_ bits and one of its threads */
	struct keymap lost;	   /* the places of accesses that lose their address */
	struct keymap undecodable; /* from a dso to its period */
	struct spots spots;
	struct timeline timeline;
	WORKER_PADDING;
};

struct timer_scan {
	struct contention *contention;
	struct timer_worker *workers; /* the first also holds the totals */
	unsigned int worker_count;
	struct keymap candidates; /* lines */
};

struct sampled {
	enum access_outcome outcome;
	struct access blamed;
	struct evidence evidence;
};

/* Idle CPUs would thin out every share of a recording of the whole machine. */
static bool counts_sample(const struct timer_scan *scan, const struct sample *sample)
{
	return contention_counts(scan->contention, sample) && sample->tid;
}

static void read_sample(struct scanner *scanner, const struct sample *sample, struct sampled *ret)
{
	ret->outcome = access_read(scanner, sample, &ret->blamed);
	if (ret->outcome == ACCESS_FOUND && ret->blamed.flags & ACCESS_STACK)
		ret->outcome = ACCESS_ABSENT;
	access_evidence(scanner, sample, &ret->evidence);
}

static void merge_use(uint64_t *use, uint64_t other)
{
	if (*use && (*use ^ other) >> USE_THREAD_SHIFT)
		other = (uint32_t)other | USE_SHARED;
	*use |= other;
}

static void note_use(const struct timer_scan *scan, struct scanner *scanner,
		     const struct access *access)
{
	struct memory_id line = contention_line(scan->contention, scanner, access->address, 0);
	merge_use(keymap_at(&scan->workers[scanner->worker].uses, KEY(line.owner, line.offset)),
		  (uint64_t)scanner->task->tid << USE_THREAD_SHIFT | USE_TOUCHED |
			  (access->flags & ACCESS_STORE ? USE_WRITTEN : 0));
}

static void survey(void *context, struct scanner *scanner, const struct sample *sample)
{
	const struct timer_scan *scan = context;
	if (!counts_sample(scan, sample))
		return;
	struct timer_worker *worker = &scan->workers[scanner->worker];
	struct sampled sampled;
	read_sample(scanner, sample, &sampled);
	bool found = sampled.outcome == ACCESS_FOUND;
	worker->period += sample->period;
	census_add(&worker->census, sample,
		   (found && sampled.blamed.address) || sampled.evidence.count);
	if (sampled.outcome == ACCESS_UNDECODABLE) {
		*keymap_at(&worker->undecodable, KEY(sampled.blamed.place.dso)) += sample->period;
	} else if (found && sampled.blamed.address) {
		note_use(scan, scanner, &sampled.blamed);
	} else if (found) {
		uint64_t key[PLACE_WORDS];
		place_pack(sampled.blamed.place, key);
		keymap_add(&worker->lost, key);
	}
	for (unsigned int i = 0; i < sampled.evidence.count; i++)
		note_use(scan, scanner, &sampled.evidence.accesses[i]);
}

static void note_undecodable(struct contention *contention, const struct keymap *periods)
{
	uint64_t sum = 0, most = 0;
	const char *worst = nullptr;
	for (uint32_t id = 0; id < periods->len; id++) {
		uint64_t period = *keymap_value(periods, id);
		const char *name =
			machine_dso(contention->profile->machine, *keymap_key(periods, id))->name;
		if (!worst || period > most || (period == most && strcmp(name, worst) < 0))
			worst = name;
		most = MAX(most, period);
		sum += period;
	}
	contention->result->basis.undecodable = contention_percent(contention, sum);
	contention->result->basis.worst_undecodable = printable(contention->result, worst);
}

static void finish_survey(struct timer_scan *scan)
{
	struct timer_worker *total = scan->workers;
	for (struct timer_worker *part = total + 1; part < total + scan->worker_count; part++) {
		census_merge(&total->census, &part->census);
		total->period += part->period;
		for (uint32_t id = 0; id < part->uses.len; id++)
			merge_use(keymap_at(&total->uses, keymap_key(&part->uses, id)),
				  *keymap_value(&part->uses, id));
		keymap_release(&part->uses);
		for (uint32_t id = 0; id < part->lost.len; id++)
			keymap_add(&total->lost, keymap_key(&part->lost, id));
		for (uint32_t id = 0; id < part->undecodable.len; id++)
			*keymap_at(&total->undecodable, keymap_key(&part->undecodable, id)) +=
				*keymap_value(&part->undecodable, id);
	}
	for (uint32_t id = 0; id < total->uses.len; id++)
		if (!(~*keymap_value(&total->uses, id) & (USE_SHARED | USE_WRITTEN)))
			keymap_add(&scan->candidates, keymap_key(&total->uses, id));
	keymap_release(&total->uses);
	struct contention *contention = scan->contention;
	contention->total_cost = total->period;
	census_finish(&total->census, &contention->result->basis);
	contention->result->basis.shared_lines = scan->candidates.len;
	note_undecodable(contention, &total->undecodable);
}

static void keep_touch(const struct timer_scan *scan, struct scanner *scanner,
		       const struct sample *sample, struct access access, enum touch_role role)
{
	struct memory_id line = contention_line(scan->contention, scanner, access.address, 0);
	if (keymap_find(&scan->candidates, KEY(line.owner, line.offset)) == KEYMAP_ABSENT) {
		/* It can still show that an instruction's lost addresses are of no interest. */
		uint64_t key[PLACE_WORDS];
		place_pack(access.place, key);
		if (keymap_find(&scan->workers->lost, key) == KEYMAP_ABSENT)
			return;
		line = (struct memory_id){};
		access.address = 0;
	}
	struct timer_worker *worker = &scan->workers[scanner->worker];
	uint32_t spot = spots_find(&worker->spots, scanner, sample, line, &access, 0);
	vec_push(&worker->timeline.touches, (struct touch){ sample->time, spot, role });
}

static void collect(void *context, struct scanner *scanner, const struct sample *sample)
{
	const struct timer_scan *scan = context;
	if (!counts_sample(scan, sample))
		return;
	struct timer_worker *worker = &scan->workers[scanner->worker];
	uint32_t tid = scanner->task->tid;
	vec_push(&worker->timeline.ticks,
		 (struct tick){ sample->time, sample->period, tid, sample->cpu });
	worker->timeline.periods_are_times = event_is_timer(sample->event);
	struct sampled sampled;
	read_sample(scanner, sample, &sampled);
	if (sampled.outcome == ACCESS_FOUND && sampled.blamed.address)
		keep_touch(scan, scanner, sample, sampled.blamed, TOUCH_BLAMED);
	else if (sampled.outcome == ACCESS_FOUND)
		vec_push(&worker->timeline.lost, (struct lost_touch){ sample->time, sample->period,
								      sampled.blamed.place, tid });
	for (unsigned int i = 0; i < sampled.evidence.count; i++)
		keep_touch(scan, scanner, sample, sampled.evidence.accesses[i],
			   i < sampled.evidence.near ? TOUCH_NEAR : TOUCH_FAR);
}

static void renumber(struct timeline *timeline, const u32_vec *ids)
{
	vec_for_each(touch, &timeline->touches)
		touch->spot = ids->at[touch->spot];
}

static void gather_timeline(struct timer_scan *scan, struct timeline *total)
{
	AUTO_VEC u32_vec ids = {};
	for (unsigned int i = 0; i < scan->worker_count; i++) {
		struct timeline *part = &scan->workers[i].timeline;
		spots_merge(&scan->contention->spots, &scan->workers[i].spots, &ids);
		renumber(part, &ids);
		ids.len = 0;
		vec_append(&total->ticks, part->ticks.at, part->ticks.len);
		vec_append(&total->touches, part->touches.at, part->touches.len);
		vec_append(&total->lost, part->lost.at, part->lost.len);
		total->periods_are_times |= part->periods_are_times;
		timeline_release(part);
	}
	spots_sort(&scan->contention->spots, &ids);
	renumber(total, &ids);
}

static void timer_scan_release(struct timer_scan *scan)
{
	for (unsigned int i = 0; i < scan->worker_count; i++) {
		struct timer_worker *worker = &scan->workers[i];

		keymap_release(&worker->census.runners);
		keymap_release(&worker->uses);
		keymap_release(&worker->lost);
		keymap_release(&worker->undecodable);
		spots_release(&worker->spots);
		timeline_release(&worker->timeline);
	}
	free(scan->workers);
	keymap_release(&scan->candidates);
}

struct error *contention_from_timer(struct contention *contention)
{
	AUTO(timer_scan_release)
	struct timer_scan scan = { contention, xcalloc(workers_count(), sizeof(*scan.workers)),
				   workers_count(), KEYMAP(2, 0) };
	for (unsigned int i = 0; i < scan.worker_count; i++)
		scan.workers[i] = (struct timer_worker){ .uses = KEYMAP(2, 1),
							 .lost = KEYMAP(PLACE_WORDS, 0),
							 .undecodable = KEYMAP(1, 1) };
	TRY(profile_scan(contention->profile, &(struct visitor){ &scan, survey }));
	finish_survey(&scan);
	if (contention->result->basis.threads < 2)
		return nullptr;
	TRY(profile_scan(contention->profile, &(struct visitor){ &scan, collect }));
	AUTO(timeline_release) struct timeline timeline = {};
	gather_timeline(&scan, &timeline);
	contention_list_lines(contention);
	timeline_lend_addresses(&timeline, contention);
	timeline_weigh(&timeline, contention);
	return nullptr;
}
