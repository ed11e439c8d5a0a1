/* A growing array of any type. All zeros is an empty one. Growth moves the elements. */
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/base/alloc.h"
#include "util/base/scope.h"

#define VEC(type)                                                                                  \
	struct {                                                                                   \
		type *at;                                                                          \
		size_t len, cap;                                                                   \
	}

typedef VEC(uint32_t) u32_vec;
typedef VEC(uint64_t) u64_vec;
typedef VEC(const char *) string_vec;

/* Guards a vector: `at` is its first member. */
#define AUTO_VEC AUTO(pointer_drop)

/* Makes room for `more` elements after the last. */
#define vec_reserve(vec, more)                                                                     \
	({                                                                                         \
		auto grown_ = (vec);                                                               \
		size_t needed_ = grown_->len + (more);                                             \
		if (__builtin_expect(needed_ > grown_->cap, 0)) {                                  \
			grown_->cap = MAX(needed_, 2 * grown_->cap + 4);                           \
			grown_->at = xreallocarray(grown_->at, grown_->cap, sizeof(*grown_->at));  \
		}                                                                                  \
	})

/* Appends a value, and gives a pointer to it. */
#define vec_push(vec, ...)                                                                         \
	({                                                                                         \
		auto pushed_ = (vec);                                                              \
		typeof(*pushed_->at) value_ = (__VA_ARGS__);                                       \
		vec_reserve(pushed_, 1);                                                           \
		pushed_->at[pushed_->len] = value_;                                                \
		&pushed_->at[pushed_->len++];                                                      \
	})

#define vec_append(vec, elements, count)                                                           \
	({                                                                                         \
		auto longer_ = (vec);                                                              \
		size_t count_ = (count);                                                           \
		vec_reserve(longer_, count_);                                                      \
		if (count_)                                                                        \
			memcpy(longer_->at + longer_->len, elements,                               \
			       count_ * sizeof(*longer_->at));                                     \
		longer_->len += count_;                                                            \
	})

/* Sets the length. New elements are zero. */
#define vec_resize(vec, length)                                                                    \
	({                                                                                         \
		auto sized_ = (vec);                                                               \
		size_t length_ = (length);                                                         \
		if (length_ > sized_->len) {                                                       \
			vec_reserve(sized_, length_ - sized_->len);                                \
			memset(sized_->at + sized_->len, 0,                                        \
			       (length_ - sized_->len) * sizeof(*sized_->at));                     \
		}                                                                                  \
		sized_->len = length_;                                                             \
	})

#define vec_last(vec) (&(vec)->at[(vec)->len - 1])

#define vec_release(vec) (free((vec)->at), (vec)->at = nullptr, (vec)->len = (vec)->cap = 0)

/* Declares `item` as a pointer to each element in turn. */
#define vec_for_each(item, vec)                                                                    \
	for (auto item = (vec)->at; item && item < (vec)->at + (vec)->len; item++)

#define vec_sort(vec, compare)                                                                     \
	((vec)->len ? qsort((vec)->at, (vec)->len, sizeof(*(vec)->at), compare) : (void)0)

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/*
 * Binary search: the number of leading elements for which `condition` holds, given that it holds
 * for a prefix. The condition names the element's index as `index`.
 */
#define PARTITION_POINT(count, index, condition)                                                   \
	({                                                                                         \
		size_t low_ = 0;                                                                   \
		for (size_t left_ = (count); left_;) {                                             \
			size_t half_ = left_ / 2;                                                  \
			size_t index = low_ + half_;                                               \
			bool before_ = (condition);                                                \
			low_ = before_ ? index + 1 : low_;                                         \
			left_ = before_ ? left_ - half_ - 1 : half_;                               \
		}                                                                                  \
		low_;                                                                              \
	})
