#include "util/analysis/sharing/timeline.h"

#include "util/base/sort.h"

enum {
	/* A thread is busy with a line if it touched it within this many samples. */
	NEARBY = 16,
	/*
	 * An atomic is slow by itself, and a neighbour that is seldom written must not get the
	 * blame: one touch of that can explain only this many samples on either side.
	 */
	CLOSE_BY = 4,
	/* Each sample is held against this many of a line's other threads, in rotation. */
	MOST_PARTNERS = 16,
};

/* A thread's samples, in order. */
struct thread {
	const struct tick *ticks;
	size_t count;
	uint64_t interval; /* between two samples while it runs */
};

/* A sample in which a thread touches the line in hand. */
struct visit {
	uint32_t tick;
	uint32_t writes_before, certain_before; /* counts of the thread's earlier visits */
};

/* A thread that touches the line in hand. */
struct visitor_thread {
	const struct thread *thread;
	const struct touch *touches;
	size_t touch_count;
	bool is_blamed;			 /* for some of its time */
	size_t first_visit, visit_count; /* followed by one that holds the totals */
};

struct scales {
	struct contention *contention;
	struct keymap tids;
	VEC(struct thread) threads;
	const struct touch *touches; /* by line, then thread, then time */
	size_t *first_touch;	     /* for each line, and then the end */
};

struct line_scales {
	struct spot *spots; /* all of the contention's */
	struct contended_line *line;
	VEC(struct visitor_thread) visitors;
	VEC(struct visit) visits;
};

void timeline_release(struct timeline *timeline)
{
	vec_release(&timeline->ticks);
	vec_release(&timeline->touches);
	vec_release(&timeline->lost);
}

static int compare_ticks(const void *left, const void *right)
{
	const struct tick *a = left, *b = right;
	return COMPARE(a->tid, b->tid) ?: COMPARE(a->time, b->time) ?: COMPARE(a->cpu, b->cpu);
}

/* A counter's period is no time, so the middle one of the gaps stands for it. */
static uint64_t usual_gap(const struct thread *thread)
{
	AUTO_FREE struct ranked *gaps = xcalloc(thread->count, sizeof(*gaps));
	for (size_t i = 1; i < thread->count; i++)
		gaps[i].key = thread->ticks[i].time - thread->ticks[i - 1].time;
	sort_ranked(gaps, thread->count);
	return gaps[thread->count / 2].key;
}

static void list_threads(struct scales *scales, struct timeline *timeline)
{
	vec_sort(&timeline->ticks, compare_ticks);
	vec_for_each(tick, &timeline->ticks) {
		if (keymap_add(&scales->tids, KEY(tick->tid)) == scales->threads.len)
			vec_push(&scales->threads, (struct thread){ .ticks = tick });
		vec_last(&scales->threads)->count++;
	}
	vec_for_each(thread, &scales->threads)
		thread->interval = timeline->periods_are_times
					   ? thread->ticks[thread->count / 2].period
					   : usual_gap(thread);
}

/* Whether the thread stayed on a CPU from a sample to its next. */
static bool ran_on(const struct thread *thread, size_t index)
{
	const struct tick *tick = &thread->ticks[index];
	return index + 1 < thread->count && tick[1].cpu == tick->cpu &&
	       tick[1].time - tick->time <= thread->interval + thread->interval / 4;
}

static double percent_concurrent(const struct scales *scales)
{
	AUTO_VEC VEC(struct ranked) changes = {};
	vec_for_each(thread, &scales->threads) {
		for (size_t i = 0; i < thread->count; i++) {
			bool before = i && ran_on(thread, i - 1), after = ran_on(thread, i);
			vec_push(&changes,
				 (struct ranked){ thread->ticks[i].time, before << 1 | after });
		}
	}
	sort_ranked(changes.at, changes.len);
	size_t running = 0, concurrent = 0;
	vec_for_each(change, &changes) {
		running -= change->value >> 1;
		concurrent += running > 0;
		running += change->value & 1;
	}
	return changes.len ? 100.0 * (double)concurrent / (double)changes.len : 0;
}

static size_t ticks_before(const struct thread *thread, uint64_t time)
{
	return PARTITION_POINT(thread->count, i, thread->ticks[i].time < time);
}

static void list_visits(struct line_scales *scales, struct visitor_thread *visitor)
{
	struct visit totals = { .tick = UINT32_MAX };
	visitor->first_visit = scales->visits.len;
	const struct touch *end = visitor->touches + visitor->touch_count;
	for (const struct touch *touch = visitor->touches; touch < end;) {
		uint64_t time = touch->time;
		bool touches = false, writes = false, certain = false;
		for (; touch < end && touch->time == time; touch++) {
			if (touch->role == TOUCH_FAR)
				continue;
			touches = true;
			visitor->is_blamed |= touch->role != TOUCH_NEAR;
			writes |= scales->spots[touch->spot].access.flags & ACCESS_STORE;
			certain |= touch->role != TOUCH_BORROWED;
		}
		if (!touches)
			continue;
		vec_push(&scales->visits, totals)->tick = ticks_before(visitor->thread, time);
		totals.writes_before += writes;
		totals.certain_before += certain;
	}
	visitor->visit_count = scales->visits.len - visitor->first_visit;
	vec_push(&scales->visits, totals);
}

/* What a thread does to the line around one of its samples. */
struct activity {
	bool touches, writes;
	bool touches_closely;
	bool touches_then; /* in that very sample, for certain */
	double rate;	   /* the share of the samples around it of which that is so */
};

static struct activity activity_around(const struct line_scales *scales,
				       const struct visitor_thread *visitor, size_t tick)
{
	const struct visit *visits = scales->visits.at + visitor->first_visit;
	size_t from = tick - MIN(tick, NEARBY),
	       until = MIN(tick + NEARBY + 1, visitor->thread->count);
	const struct visit *first =
		visits + PARTITION_POINT(visitor->visit_count, i, visits[i].tick < from);
	struct activity activity = {};
	const struct visit *end = first;
	for (; end->tick < until; end++) {
		activity.touches_then |=
			end->tick == tick && end[1].certain_before > end->certain_before;
		activity.touches_closely |=
			end->tick + CLOSE_BY >= tick && end->tick <= tick + CLOSE_BY;
	}
	activity.touches = end > first;
	activity.writes = end->writes_before > first->writes_before;
	activity.rate =
		(double)(end->certain_before - first->certain_before) / (double)(until - from);
	return activity;
}

/* Bins widen by half an octave each, and the last ends at half of the interval. */
static size_t meeting_bin(uint64_t distance, uint64_t interval)
{
	size_t bin = MEETING_BINS - 1;
	/* NOLINTNEXTLINE(bugprone-float-loop-counter): `bin` counts */
	for (double edge = (double)interval / 3; bin && (double)distance < edge; edge /= 1.5)
		bin--;
	return bin;
}

enum rivalry {
	RIVAL_NONE,
	RIVAL_RUNNING, /* on another CPU, and it spends time on the line at some point */
	RIVAL_ACTIVE,  /* and around this sample, with one of the two writing */
	RIVAL_CLOSE,
};

static enum rivalry rivalry_of(struct line_scales *scales, const struct tick *tick,
			       struct activity own, const struct visitor_thread *other)
{
	const struct thread *thread = other->thread;
	size_t after = ticks_before(thread, tick->time);
	if (!after || !ran_on(thread, after - 1) ||
	    (tick->cpu != SAMPLE_NO_ID && thread->ticks[after].cpu == tick->cpu))
		return RIVAL_NONE;
	uint64_t since = tick->time - thread->ticks[after - 1].time;
	uint64_t wait = thread->ticks[after].time - tick->time;
	struct activity theirs = activity_around(scales, other, after - (since < wait));
	if (!theirs.touches || (!own.writes && !theirs.writes))
		return other->is_blamed ? RIVAL_RUNNING : RIVAL_NONE;
	if (own.touches_then) {
		size_t bin = meeting_bin(MIN(since, wait), thread->interval);
		scales->line->meetings.seen[bin] += theirs.touches_then;
		scales->line->meetings.by_chance[bin] += theirs.rate;
	}
	return theirs.touches_closely ? RIVAL_CLOSE : RIVAL_ACTIVE;
}

static enum rivalry worst_rivalry(struct line_scales *scales, const struct visitor_thread *visitor,
				  size_t tick, size_t *partner)
{
	struct activity own = activity_around(scales, visitor, tick);
	enum rivalry worst = RIVAL_NONE;
	size_t count = scales->visitors.len;
	for (size_t tries = 0; tries < MIN(count, MOST_PARTNERS); tries++) {
		const struct visitor_thread *other = &scales->visitors.at[*partner];
		enum rivalry rivalry =
			other == visitor
				? RIVAL_NONE
				: rivalry_of(scales, &visitor->thread->ticks[tick], own, other);
		worst = MAX(worst, rivalry);
		/* Of many threads, one that has just contended is the best to ask next. */
		if (rivalry == RIVAL_CLOSE && count > MOST_PARTNERS)
			break;
		*partner = (*partner + 1) % count;
	}
	return worst;
}

static void weigh_visitor(struct line_scales *scales, const struct visitor_thread *visitor)
{
	uint64_t from = UINT64_MAX, until = 0;
	size_t partner = 0, tick = 0;
	enum rivalry rivalry = RIVAL_NONE;
	const struct touch *end = visitor->touches + visitor->touch_count;
	for (const struct touch *touch = visitor->touches; touch < end; touch++) {
		if (touch == visitor->touches || touch->time != touch[-1].time) {
			tick = ticks_before(visitor->thread, touch->time);
			rivalry = worst_rivalry(scales, visitor, tick, &partner);
		}
		uint64_t cost = touch->role < TOUCH_NEAR ? visitor->thread->ticks[tick].period : 0;
		scales->line->exposure += rivalry == RIVAL_NONE ? 0 : cost;
		if (rivalry < RIVAL_ACTIVE || touch->role == TOUCH_FAR)
			continue;
		from = MIN(from, touch->time);
		until = touch->time;
		struct spot *spot = &scales->spots[touch->spot];
		++*(touch->role == TOUCH_NEAR ? &spot->evidence : &spot->samples);
		if (spot->access.flags & ACCESS_ATOMIC && rivalry < RIVAL_CLOSE)
			continue;
		spot->cost += cost;
		scales->line->cost += cost;
	}
	uint64_t margin = NEARBY * visitor->thread->interval;
	if (from <= until) {
		from -= MIN(from, margin);
		until += MIN(margin, UINT64_MAX - until);
	}
	for (const struct touch *touch = visitor->touches; touch < end; touch++) {
		struct spot *spot = &scales->spots[touch->spot];
		spot->from = from;
		spot->until = until;
		/* The store that made its neighbours count may itself have had no rival running. */
		if (spot->access.flags & ACCESS_STORE && touch->role != TOUCH_FAR &&
		    !spot->samples && !spot->evidence && touch->time >= from &&
		    touch->time <= until)
			spot->evidence = 1;
	}
}

static void weigh_line(void *context, size_t index, unsigned int worker)
{
	const struct scales *all = context;
	struct line_scales scales = { all->contention->spots.all.at,
				      &all->contention->lines.at[index] };
	for (size_t i = all->first_touch[index]; i < all->first_touch[index + 1]; i++) {
		uint32_t tid = scales.spots[all->touches[i].spot].task.tid;
		if (!scales.visitors.len || vec_last(&scales.visitors)->thread->ticks->tid != tid)
			vec_push(&scales.visitors,
				 (struct visitor_thread){
					 &all->threads.at[keymap_find(&all->tids, KEY(tid))],
					 &all->touches[i] });
		vec_last(&scales.visitors)->touch_count++;
	}
	vec_for_each(visitor, &scales.visitors)
		list_visits(&scales, visitor);
	vec_for_each(visitor, &scales.visitors)
		weigh_visitor(&scales, visitor);
	vec_release(&scales.visitors);
	vec_release(&scales.visits);
}

static int compare_touches(const void *left, const void *right, void *context)
{
	const struct touch *a = left, *b = right;
	const struct spot *spots = context, *x = &spots[a->spot], *y = &spots[b->spot];
	/* Spots are in the order of their lines and threads. */
	if (!same_memory(x->line, y->line) || x->task.tid != y->task.tid)
		return COMPARE(a->spot, b->spot);
	return COMPARE(a->time, b->time);
}

void timeline_weigh(struct timeline *timeline, struct contention *contention)
{
	struct scales scales = { contention, KEYMAP(1, 0), .touches = timeline->touches.at };
	list_threads(&scales, timeline);
	contention->result->basis.concurrent = percent_concurrent(&scales);
	size_t count = timeline->touches.len, lines = contention->lines.len;
	struct spot *spots = contention->spots.all.at;
	if (count)
		qsort_r(timeline->touches.at, count, sizeof(struct touch), compare_touches, spots);
	AUTO_FREE size_t *first_touch = xcalloc(lines + 1, sizeof(*first_touch));
	for (size_t line = 0; line < lines; line++)
		first_touch[line] = PARTITION_POINT(count, i,
						    spots + scales.touches[i].spot <
							    contention->lines.at[line].spots);
	first_touch[lines] = count;
	scales.first_touch = first_touch;
	workers_run(lines, weigh_line, &scales);
	keymap_release(&scales.tids);
	vec_release(&scales.threads);
}
