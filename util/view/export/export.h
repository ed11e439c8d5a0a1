/* Writes a profile for another tool. A format is one file here, and one entry in EXPORT_FORMATS. */
#pragma once

#include "util/analysis/hist/hist.h"

struct export_options {
	const char *event;  /* null: every event, or the first if the format holds only one */
	bool count_samples; /* weigh stacks by their samples, and not by their period */
	/* Gives the filters, the depth of stacks and whether they have inlined calls. */
	struct hist_options rows;
};

/* Errors of the stream may stay with it. */
typedef struct error *export_fn(struct profile *profile, const struct export_options *options,
				FILE *out);

struct export_format {
	const char *name;
	const char *suffix; /* of a file's name */
	export_fn *write;
	enum {
		EXPORT_LINES,	 /* a person can read it on a terminal */
		EXPORT_DOCUMENT, /* text for a program */
		EXPORT_BINARY,
	} form;
	bool has_stacks, has_one_weight, has_cache_lines;
};

/* The members of each format. The first is the default. */
#define EXPORT_FORMATS(FORMAT)                                                                     \
	FORMAT("html", ".html", export_html, EXPORT_DOCUMENT, .has_stacks = true,                  \
	       .has_cache_lines = true)                                                            \
	FORMAT("folded", ".folded", export_folded, EXPORT_LINES, .has_stacks = true,               \
	       .has_one_weight = true)                                                             \
	FORMAT("pprof", ".pb.gz", export_pprof, EXPORT_BINARY, .has_stacks = true)                 \
	FORMAT("trace-json", ".json", export_trace_json, EXPORT_DOCUMENT, .has_stacks = true)      \
	FORMAT("csv", ".csv", export_csv, EXPORT_LINES)

#define DECLARE_EXPORT(name, suffix, write, ...) export_fn write;
EXPORT_FORMATS(DECLARE_EXPORT)

/* "html|folded|...", for the help and the completions. */
#define EXPORT_FORMAT_NAMES (&EXPORT_FORMATS(BAR_AND_NAME)[1])
#define BAR_AND_NAME(name, ...) "|" name

/* By its name; without one, by the suffix of `path`; without either, HTML. */
struct error *export_format_find(const char *name, const char *path,
				 const struct export_format **ret);

/* `path` is "-" for standard output. A file takes its name only once it is whole. */
struct error *export_write(const struct export_format *format, struct profile *profile,
			   const struct export_options *options, const char *path);

/* For the formats. */

bool export_wants_event(const struct export_options *options, const char *name);
/* The names that the filter on a sort key keeps; none if there is no such filter. */
string_vec export_filter(const struct export_options *options, const char *key);
/* Gives what has been freed back to the system, so that stages do not add up their memory. */
void export_end_stage(void);
/* Appends what code with no symbol is called, given its binary's name: "[libfoo.so]". */
void text_add_unnamed(struct text *text, const char *dso);
