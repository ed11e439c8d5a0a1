/*
 * The fields of tracepoint samples, through libtraceevent. The library's parser has global state
 * and its printer has state in each handle: so create every decoder on one thread, and then give
 * one to each worker.
 */
#pragma once

#include "util/base/text.h"
#include "util/data/recording.h"

struct tracepoints;

/* Names a kernel address, for %pS: gives the function and its start, or null. */
typedef const char *kernel_namer(void *context, uint64_t *address);

/* null if the recording has no tracepoint. A sibling, if there is one, saves vetting the formats.
 */
struct tracepoints *tracepoints_create(const struct recording *recording,
				       const struct tracepoints *sibling);
void tracepoints_destroy(struct tracepoints *tracepoints);
DEFINE_DROP(tracepoints, tracepoints_destroy)

/* Appends the sample as the kernel would print it, escaped; or, in brackets, why it cannot. */
void tracepoints_print(struct tracepoints *tracepoints, const struct sample *sample,
		       kernel_namer *namer, void *context, struct text *text);

struct tracepoint_field {
	const char *name;
	enum {
		TRACEPOINT_UNSIGNED,
		TRACEPOINT_SIGNED,
		TRACEPOINT_POINTER,
		TRACEPOINT_STRING,
		TRACEPOINT_BYTES
	} kind;
	uint64_t number;
	struct cursor bytes; /* of any kind; a string's end before its NUL */
};

constexpr uint32_t TRACEPOINT_NO_FIELD = UINT32_MAX;

/* The index of an event's field. The event's own come first, then the common ones. */
uint32_t tracepoints_find_field(const struct tracepoints *tracepoints, const struct event *event,
				const char *name);
uint32_t tracepoints_own_fields(const struct tracepoints *tracepoints, const struct event *event);
/* False if the sample does not hold the field. */
bool tracepoints_field(const struct tracepoints *tracepoints, const struct sample *sample,
		       uint32_t index, struct tracepoint_field *ret);
void text_add_tracepoint_field(struct text *text, const struct tracepoint_field *field);
