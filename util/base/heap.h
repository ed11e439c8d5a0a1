/* A vector as a binary heap, with the earliest element first. `before` compares two pointers. */
#pragma once

#include "util/base/vec.h"

#define heap_push(heap, before, ...)                                                               \
	({                                                                                         \
		auto heap_ = (heap);                                                               \
		auto rising_ = *vec_push(heap_, __VA_ARGS__);                                      \
		size_t at_ = heap_->len - 1;                                                       \
		for (; at_ && before(&rising_, &heap_->at[(at_ - 1) / 2]); at_ = (at_ - 1) / 2)    \
			heap_->at[at_] = heap_->at[(at_ - 1) / 2];                                 \
		heap_->at[at_] = rising_;                                                          \
	})

/* The earlier child of an element, or null. That of the first is the second earliest of all. */
#define heap_child(heap, before, element)                                                          \
	({                                                                                         \
		size_t left_ = 2 * ((element) - (heap)->at) + 1;                                   \
		auto first_ = left_ < (heap)->len ? &(heap)->at[left_] : nullptr;                  \
		left_ + 1 < (heap)->len &&before(first_ + 1, first_) ? first_ + 1 : first_;        \
	})

/* Puts a value in the place of the earliest. */
#define heap_replace(heap, before, value)                                                          \
	({                                                                                         \
		auto sinking_ = (value);                                                           \
		auto hole_ = (heap)->at;                                                           \
		for (typeof(hole_) child_;                                                         \
		     (child_ = heap_child(heap, before, hole_)) && before(child_, &sinking_);      \
		     hole_ = child_)                                                               \
			*hole_ = *child_;                                                          \
		*hole_ = sinking_;                                                                 \
	})

/* Drops the earliest. */
#define heap_pop(heap, before) heap_replace(heap, before, (heap)->at[--(heap)->len])
