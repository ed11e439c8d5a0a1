/* A recording opened for analysis. scan.h reads its samples. */
#pragma once

#include "util/base/options.h"
#include "util/data/recording.h"
#include "util/profile/machine.h"

/* What every command that reads a recording takes. */
struct profile_options {
	const char *input; /* null: standard input if that is a pipe, else perf.data */
	bool force;
	struct binary_options binaries;
	const char *time, *cpus, *pids, *tids; /* which samples count */
	const char *itrace, *where;
	uint64_t cacheline_size;
	uint64_t time_quantum; /* of the time key, in nanoseconds; 0 for the usual */
	bool full_paths;       /* in the source keys */
	bool counts_only;      /* no thread or address will be named, so the machine stays empty */
};

/* With -i, and without it for commands that take their files in another way. */
extern const struct option_spec profile_options[], profile_options_without_input[];

/* What is known to be missing from the samples. Complete after a scan. */
struct profile_losses {
	uint64_t lost; /* dropped by the kernel or the recorder */
	uint64_t throttles;
	uint64_t malformed; /* samples that could not be decoded, or of an unknown event */
};

struct profile {
	struct profile_options options;
	struct recording *recording;
	struct machine *machine;
	struct trace *trace;	 /* trace.h; null if the recording has no hardware trace */
	uint32_t cacheline_size; /* the option's, the recording's, this machine's, or 64 */
	struct profile_losses losses;
	uint64_t samples; /* that the last scan saw, before any filter */
	struct feed *feed;
};

/* The path that the options name, or the default. */
const char *profile_input(const struct profile_options *options);

struct error *profile_open(const struct profile_options *options, struct profile **ret);
/* For a live pipe. Takes over the descriptor. */
struct error *profile_open_fd(const struct profile_options *options, int fd, struct profile **ret);
void profile_close(struct profile *profile);
DEFINE_DROP(profile, profile_close)

/*
 * Lets a pipe be scanned more than once, by keeping it in memory. Call it before the first scan.
 * Any other recording can be scanned again anyway.
 */
void profile_keep(struct profile *profile);

/* After a scan: appends a line for each kind of sample that is known to be missing. */
void profile_describe_losses(const struct profile *profile, struct text *lines);
