/* What can be printed of a sample: the names that -F takes, and which fields each event gets. */
#pragma once

#include "util/base/error.h"
#include "util/data/recording.h"

/* In the order of perf's text. */
enum script_field {
	FIELD_COMM,
	FIELD_PID,
	FIELD_TID,
	FIELD_CPU,
	FIELD_MISC,
	FIELD_TOD,
	FIELD_TIME,
	FIELD_PERIOD,
	FIELD_EVENT,
	FIELD_TRACE,
	FIELD_ADDR,
	FIELD_DATA_SRC,
	FIELD_WEIGHT,
	FIELD_INS_LAT,
	FIELD_RETIRE_LAT,
	FIELD_CGROUP,
	FIELD_IP,
	FIELD_SYM,
	FIELD_SYMOFF,
	FIELD_DSO,
	FIELD_DSOFF,
	FIELD_SRCLINE,
	FIELD_IREGS,
	FIELD_UREGS,
	FIELD_BRSTACK,
	FIELD_BRSTACKSYM,
	FIELD_BRSTACKOFF,
	FIELD_BPF_OUTPUT,
	FIELD_INSNLEN,
	FIELD_INSN,
	FIELD_PHYS_ADDR,
	FIELD_DATA_PAGE_SIZE,
	FIELD_CODE_PAGE_SIZE,
	FIELD_OP,
	FIELD_OP_EVENTS,
	FIELD_ISSUE_LAT,
	FIELD_XLAT_LAT,
	FIELD_VECLEN,
	FIELD_SIMD,
	FIELDS,
};

typedef uint64_t field_set;

#define FIELD_BIT(name) ((field_set)1 << FIELD_##name)
/* From one field to another, both included. */
#define FIELD_RANGE(first, last) ((FIELD_BIT(last) << 1) - FIELD_BIT(first))

/* For formats that tell numbers from text. */
enum script_field_kind {
	FIELD_IS_NUMBER,
	FIELD_IS_WORD, /* text that never needs quoting or escaping, such as an address */
	FIELD_IS_TEXT,
};

struct field_spec {
	const char *name;
	enum script_field_kind kind;
	uint64_t needs;	  /* any of these PERF_SAMPLE_* bits, unless it is 0 */
	const char *cure; /* how to record it */
};

extern const struct field_spec field_specs[FIELDS];

/* As -F names them, before a colon. */
enum event_class {
	CLASS_HARDWARE,
	CLASS_SOFTWARE,
	CLASS_TRACEPOINT,
	CLASS_RAW,
	CLASS_BREAKPOINT,
	CLASS_OTHER,
	EVENT_CLASSES,
};

/* All zeros is perf's default. */
struct field_choice {
	struct {
		bool replaced; /* the default is not used */
		field_set added, removed;
	} classes[EVENT_CLASSES];
	field_set also_by_default;
};

/* Applies one -F: "comm,tid", "+ip,-period" or "trace:time,trace". */
struct error *field_choice_parse(struct field_choice *choice, const char *list);
/* Whether -F gives any of the fields to some kind of event; and takes all from every kind. */
bool field_choice_adds(const struct field_choice *choice, field_set fields);
bool field_choice_rules_out(const struct field_choice *choice, field_set fields);
/* Refuses a field that was asked for, and that no event has. */
struct error *field_choice_check(const struct field_choice *choice,
				 const struct recording *recording);
/* The chosen fields that the event has. `stacks` says that call stacks are shown. */
field_set fields_of_event(const struct field_choice *choice, const struct recording *recording,
			  const struct event *event, bool stacks);
