/* The kinds of branch that a branch stack can keep, by perf's names. */
#pragma once

#include <stdint.h>

#include "util/base/error.h"

/* Reads a list such as "any_call,u" into an attr.branch_sample_type. With no kind, it is "any". */
struct error *branch_kinds_parse(const char *list, uint64_t *ret);
