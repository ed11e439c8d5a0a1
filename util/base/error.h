/*
 * Errors are values: a function that can fail returns null, or an error that its caller owns.
 * Each caller adds what it knows with error_wrap(), so that the user reads one line with the
 * cause and the cure. Messages are lower case, problem first, subject quoted.
 */
#pragma once

#include "util/base/scope.h"

#define PRINTF_LIKE(index) [[gnu::format(printf, index, (index) + 1)]]

enum exit_status {
	STATUS_OK = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_THRESHOLD = 3, /* a result crossed a limit that the user set */
};

struct error {
	char *message;
	int code; /* errno, or 0 */
	enum exit_status status;
};

PRINTF_LIKE(1) struct error *error_format(const char *format, ...);
/* A mistake on the command line. */
PRINTF_LIKE(1) struct error *error_usage(const char *format, ...);
/* Appends the text of `code` to the message. */
PRINTF_LIKE(2) struct error *error_errno(int code, const char *format, ...);
/* Puts context before the message. null stays null. */
PRINTF_LIKE(2) struct error *error_wrap(struct error *error, const char *format, ...);
/* The first of two that is not null. Frees the other. */
struct error *error_first(struct error *first, struct error *second);
void error_free(struct error *error);
DEFINE_DROP(error, error_free)

/* Returns the error of `call`, if there is one. */
#define TRY(call)                                                                                  \
	do {                                                                                       \
		struct error *tried_ = (call);                                                     \
		if (tried_)                                                                        \
			return tried_;                                                             \
	} while (0)

/* One line on standard error, after "perch: ", with control characters escaped. */
PRINTF_LIKE(1) void notice(const char *format, ...);
