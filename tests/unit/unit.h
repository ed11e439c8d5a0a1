/* What every unit test includes. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "util/base/error.h"
#include "util/base/keymap.h"

#define assert_ok(call)                                                                            \
	do {                                                                                       \
		struct error *error_ = (call);                                                     \
		if (error_)                                                                        \
			fail_msg("%s", error_->message);                                           \
	} while (0)

/* The call must fail, with `words` in its message. */
#define assert_error(call, words)                                                                  \
	do {                                                                                       \
		struct error *error_ = (call);                                                     \
		if (!error_ || !strstr(error_->message, words))                                    \
			fail_msg("expected '%s', got '%s'", words,                                 \
				 error_ ? error_->message : "no error");                           \
		error_free(error_);                                                                \
	} while (0)

/* Seeded numbers for property tests. */
static inline uint64_t next_random(uint64_t *seed)
{
	return hash_mix(0, ++*seed);
}

/* The path of test data that is kept beside the checkout, to be freed. Skips without it. */
char *shared_path(const char *name);
