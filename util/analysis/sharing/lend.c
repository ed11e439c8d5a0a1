/*
 * `mov rax, [rax]` has lost its address by the time that it is blamed, and unoptimised code does
 * little else. Samples that fall just before it still have one, and lend it.
 */
#include "util/analysis/sharing/timeline.h"

#include "util/base/sort.h"

/* The share of an instruction's addresses that must agree, for one to hold at all times. */
constexpr double STEADY_SHARE = 0.9;
#define LEAST_TO_CLEAR 5

/* The touches of one instruction by one thread: keys are times, and values spots. */
struct lenders {
	VEC(struct ranked) touches;
	bool prepared, steady;
};

static void lender_key(uint32_t tid, struct place place, uint64_t *key)
{
	place_pack(place, key);
	key[PLACE_WORDS] = tid;
}

static void prepare(struct lenders *lenders, const struct spot *spots)
{
	vec_sort(&lenders->touches, compare_spot_times);
	uint64_t usual = spots[lenders->touches.at[lenders->touches.len / 2].value].access.address;
	size_t agreeing = 0;
	vec_for_each(touch, &lenders->touches)
		agreeing += spots[touch->value].access.address == usual;
	lenders->steady = (double)agreeing >= STEADY_SHARE * (double)lenders->touches.len;
	lenders->prepared = true;
}

/* A stray sample can point to a shared line, but cannot clear an instruction of suspicion. */
static bool can_lend(const struct lenders *lenders, const struct spot *spots)
{
	size_t count = lenders->touches.len;
	for (size_t i = 0; count < LEAST_TO_CLEAR && i < count; i++)
		if (spots[lenders->touches.at[i].value].line.owner)
			return true;
	return count >= LEAST_TO_CLEAR;
}

static uint32_t nearest_spot(const struct lenders *lenders, uint64_t time)
{
	const struct ranked *touches = lenders->touches.at;
	size_t after = PARTITION_POINT(lenders->touches.len, i, touches[i].key < time);
	bool earlier = after == lenders->touches.len ||
		       (after && time - touches[after - 1].key < touches[after].key - time);
	return touches[after - earlier].value;
}

void timeline_lend_addresses(struct timeline *timeline, struct contention *contention)
{
	const struct spot *spots = contention->spots.all.at;
	AUTO(keymap_release) struct keymap borrowers = KEYMAP(PLACE_WORDS + 1, 0);
	uint64_t key[PLACE_WORDS + 1];
	vec_for_each(lost, &timeline->lost) {
		lender_key(lost->tid, lost->place, key);
		keymap_add(&borrowers, key);
	}
	if (!borrowers.len)
		return;
	AUTO_FREE struct lenders *all = xcalloc(borrowers.len, sizeof(*all));
	vec_for_each(touch, &timeline->touches) {
		lender_key(spots[touch->spot].task.tid, spots[touch->spot].access.place, key);
		uint32_t id = keymap_find(&borrowers, key);
		if (id != KEYMAP_ABSENT)
			vec_push(&all[id].touches, (struct ranked){ touch->time, touch->spot });
	}
	vec_for_each(lost, &timeline->lost) {
		lender_key(lost->tid, lost->place, key);
		struct lenders *lenders = &all[keymap_find(&borrowers, key)];
		if (!can_lend(lenders, spots)) {
			*keymap_at(&contention->unresolved, key) += lost->period;
			continue;
		}
		if (!lenders->prepared)
			prepare(lenders, spots);
		vec_push(&timeline->touches,
			 (struct touch){ lost->time, nearest_spot(lenders, lost->time),
					 lenders->steady ? TOUCH_BLAMED : TOUCH_BORROWED });
	}
	for (uint32_t id = 0; id < borrowers.len; id++)
		vec_release(&all[id].touches);
}
