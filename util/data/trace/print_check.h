/*
 * libtraceevent uses a record's values as it finds them: it divides by zero, and follows a length
 * or an index out of the record. So the expressions of a print format are checked first. The
 * library itself computes their values, which are thus the very ones that it would print with.
 */
#pragma once

#include <traceevent/event-parse.h>

/* The print format of a gauge: a twin of an event, which prints any expression lent to it. */
#define GAUGE_PRINT_FORMAT "\"%llu\", (u64)0"

/*
 * Whether the event can be printed with this record. With neither a gauge nor a record, whether it
 * can with any, as most can.
 */
bool print_is_safe(struct tep_event *event, struct tep_event *gauge, struct tep_record *record);
