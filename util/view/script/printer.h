/* One worker's state for printing samples, and the values of fields, which every format shares. */
#pragma once

#include "util/data/trace/tracepoints.h"
#include "util/profile/stack.h"
#include "util/view/script/function_text.h"
#include "util/view/script/script.h"

/* How one event's samples are printed. */
struct event_plan {
	bool stacks;
	field_set fields;
	struct text name; /* as the format shows it */
	/* The period and the name together, for as long as the period stays the same. */
	uint64_t period;
	struct text period_and_name;
};

/* The start of a line, for one thread with one name. */
struct task_text {
	const struct event_plan *plan;
	uint32_t comm, pid, tid;
	struct text text;
};

/* The paths of the recording's cgroups, by id. */
struct cgroup_paths {
	struct keymap ids;
	struct arena arena;
};

enum {
	CACHED_TASK_TEXTS = 256,
};

struct printer {
	const struct script_options *options;
	struct profile *profile;
	const struct cgroup_paths *cgroups;
	bool pads;			/* the writer takes MARK_COLUMN_START */
	VEC(struct event_plan *) plans; /* by the event's index */
	struct place_texts places;
	struct function_texts functions;
	struct stack_reader *stacks;
	struct tracepoints *tracepoints;
	struct keymap instructions; /* from a place to its bytes and their count */
	struct keymap data_sources; /* from a value to its text */
	struct arena arena;
	struct text scratch;
	struct task_text tasks[CACHED_TASK_TEXTS];
	uint64_t second; /* the last that was printed */
	struct text second_text;
	WORKER_PADDING;
};

/* Call on one thread. The renderer gets the options. `sibling` is an earlier printer, or null. */
void printer_init(struct printer *printer, struct profile *profile,
		  const struct script_options *options, place_renderer *render,
		  const struct printer *sibling);
void printer_release(struct printer *printer);

struct event_plan *printer_make_plan(struct printer *printer, const struct event *event);

static inline struct event_plan *printer_plan(struct printer *printer, const struct event *event)
{
	struct event_plan *plan =
		event->index < printer->plans.len ? printer->plans.at[event->index] : nullptr;
	return plan ?: printer_make_plan(printer, event);
}

/* The cached text for a task: empty if the caller must fill it. */
static inline struct text *printer_task_text(struct printer *printer, const struct event_plan *plan,
					     uint32_t comm, const struct sample *sample)
{
	struct task_text *cached =
		&printer->tasks[(sample->tid * 8 + sample->event->index) % (CACHED_TASK_TEXTS - 1)];
	if (cached->plan != plan || cached->comm != comm || cached->pid != sample->pid ||
	    cached->tid != sample->tid)
		*cached = (struct task_text){ plan,
					      comm,
					      sample->pid,
					      sample->tid,
					      { cached->text.at, 0, cached->text.cap } };
	return &cached->text;
}

static inline uint32_t plan_style(const struct event_plan *plan)
{
	return plan->fields & FIELD_RANGE(SYM, SRCLINE);
}

/* A frame of a stack as perf shows it. */
struct shown_frame {
	uint64_t address;
	const struct place_text *text;
};

/* Gives the address to show, and adds to the style. */
static inline uint64_t printer_frame_address(const struct printer *printer,
					     const struct sample *sample, struct frame frame,
					     uint32_t *style)
{
	/* perf shows a caller that it unwound itself by the last byte of the call. */
	bool unwound = frame.mode == PERF_RECORD_MISC_USER && sample->stack.left;
	*style |= (printer->options->inlines ? STYLE_INLINES : 0) |
		  (printer->options->stop_symbols.len ? STYLE_NAMED : 0) |
		  (frame.is_return && !unwound ? STYLE_RETURN : 0);
	return frame.address - (frame.is_return && unwound);
}

struct shown_frame printer_frame(struct printer *printer, struct scanner *scanner,
				 const struct sample *sample, struct frame frame, uint32_t style);
/* Whether --stop-bt names the level. */
bool printer_stops_at(const struct printer *printer, const struct place_text *level);
/* Whether the sample passes --comms, --dsos and --symbols. */
bool printer_wants(struct printer *printer, struct scanner *scanner, const struct sample *sample);

/*
 * Appends a field's bare value, as printable text; nothing if the sample has none. The fields
 * from sym to srcline come from place_text() instead, and branch stacks from branch_at().
 */
void printer_add_value(struct printer *printer, struct scanner *scanner,
		       const struct sample *sample, enum script_field field, struct text *out);
/* The letters of the misc field. */
void text_add_misc(struct text *out, uint32_t record_type, uint16_t misc);
/* "file.c:12", for facts that have a file. */
void text_add_srcline(struct text *out, const struct place_facts *facts, bool full_path);

/* A record that is not a sample, with its thread in the form of one. */
struct side_event {
	const uint8_t *record;
	const char *comm;
	struct sample sample;  /* from its trailer: the thread that caused it */
	struct sample subject; /* the same, but of the thread that it is about */
};

/* Each format has these. */
struct script_format {
	place_renderer *render;
	void (*sample)(struct printer *printer, struct event_plan *plan, struct scanner *scanner,
		       const struct sample *sample, struct text *out);
	void (*record)(struct printer *printer, struct scanner *scanner,
		       const struct side_event *event, struct text *out);
};

extern const struct script_format script_text, script_json;

/* In an entry, these stand for text that depends on earlier entries. Names never hold them. */
enum {
	MARK_TIME = 1,	       /* the time, relative to an earlier one */
	MARK_COLUMN_START = 2, /* what lies between is padded to the widest so far */
	MARK_COLUMN_END = 3,
};
