#include "util/profile/profile.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/stat.h>

#include "util/profile/feed.h"
#include "util/profile/trace.h"

enum {
	USUAL_CACHELINE = 64,
	LARGEST_CACHELINE = 4096,
};

#define FIELD(field) OPTION(struct profile_options, field)

const struct option_spec profile_options_without_input[] = {
	{ "force", 'f', FIELD(force), nullptr, "read a file that another user owns" },
	{ "time", 0, FIELD(time), "RANGES", "only these times: START,STOP in seconds, or 10%-20%" },
	{ "cpu", 'C', FIELD(cpus), "LIST", "only these CPUs" },
	{ "pid", 0, FIELD(pids), "LIST", "only these processes" },
	{ "tid", 0, FIELD(tids), "LIST", "only these threads" },
	{ "vmlinux", 'k', FIELD(binaries.vmlinux), "FILE", "the kernel's image" },
	{ "kallsyms", 0, FIELD(binaries.kallsyms), "FILE", "the kernel's symbol list" },
	{ "symfs", 0, FIELD(binaries.symfs), "DIR", "look for binaries under DIR" },
	{ "buildid-dir", 0, FIELD(binaries.buildid_dir), "DIR",
	  "the build-id cache (default ~/.debug)" },
	{ "no-demangle", 0, FIELD(binaries.no_demangle), nullptr,
	  "show names as the files have them" },
	{ "itrace", 0, FIELD(itrace), "LETTERS", "make perf's separate events from an SPE trace",
	  .implied = "" },
	{ "where", 0, FIELD(where), "CONDITIONS",
	  "only such SPE records: load,l1d-miss,total_lat>=100" },
	{ "cacheline-size", 0, FIELD(cacheline_size), "BYTES",
	  "the line size (default: the recording's)" },
	{},
};

static struct error *set_input(void *settings, const char *value)
{
	struct profile_options *options = settings;
	if (options->input)
		return error_usage("only 'perch report' adds up several recordings; give one");
	options->input = value;
	return nullptr;
}

const struct option_spec profile_options[] = {
	{ "input", 'i', OPTION_CALL(set_input), "FILE",
	  "the recording (default perf.data; - for a pipe)" },
	{ .kind = OPTION_KIND_GROUP, .group = profile_options_without_input },
	{},
};

static bool is_cacheline_size(uint64_t size)
{
	return size >= 8 && size <= LARGEST_CACHELINE && powerof2(size);
}

static uint32_t choose_cacheline_size(const struct profile *profile)
{
	if (profile->options.cacheline_size)
		return profile->options.cacheline_size;
	if (is_cacheline_size(profile->recording->features.cacheline_size))
		return profile->recording->features.cacheline_size;
	long here = sysconf(_SC_LEVEL1_DCACHE_LINESIZE);
	return is_cacheline_size(here) ? here : USUAL_CACHELINE;
}

static struct error *check_path(const char *option, const char *path, bool wants_directory)
{
	struct stat status;
	if (!path)
		return nullptr;
	if (stat(path, &status))
		return error_errno(errno, "%s: cannot use '%s'", option, path);
	if (S_ISDIR(status.st_mode) != wants_directory)
		return error_errno(wants_directory ? ENOTDIR : EISDIR, "%s: cannot use '%s'",
				   option, path);
	return nullptr;
}

static struct error *profile_create(const struct profile_options *options,
				    struct recording *recording, struct profile **ret)
{
	AUTO(profile_drop) struct profile *profile = xcalloc(1, sizeof(*profile));
	profile->options = *options;
	profile->recording = recording;
	TRY(check_path("--symfs", options->binaries.symfs, true));
	TRY(check_path("--vmlinux", options->binaries.vmlinux, false));
	TRY(check_path("--kallsyms", options->binaries.kallsyms, false));
	TRY(binary_supply_open(recording->repeatable ? recording->path : nullptr,
			       &profile->options.binaries.supply));
	profile->machine = machine_create(&profile->options.binaries, &recording->features);
	if (options->cacheline_size && !is_cacheline_size(options->cacheline_size))
		return error_usage("--cacheline-size: give a power of two from 8 to %d",
				   LARGEST_CACHELINE);
	profile->cacheline_size = choose_cacheline_size(profile);
	TRY(feed_create(profile));
	if (options->itrace && !profile->trace)
		return error_format("--itrace: '%s' has no Arm SPE trace; leave the option out",
				    recording->path);
	if (options->where)
		TRY(error_wrap(profile_needs_operations(profile), "--where"));
	*ret = STEAL(profile);
	return nullptr;
}

const char *profile_input(const struct profile_options *options)
{
	struct stat input;
	if (options->input)
		return options->input;
	/* A script's standard input is often a pipe that has nothing to do with perch. */
	bool piped = !fstat(STDIN_FILENO, &input) && S_ISFIFO(input.st_mode);
	struct pollfd waiting = { .fd = STDIN_FILENO, .events = POLLIN };
	bool empty = piped && poll(&waiting, 1, 0) == 1 && !(waiting.revents & POLLIN);
	return piped && !empty ? "-" : "perf.data";
}

struct error *profile_open(const struct profile_options *options, struct profile **ret)
{
	struct recording *recording;
	const char *path = profile_input(options);
	struct error *error = recording_open(path, options->force, &recording);
	if (!options->input && !strcmp(path, "-"))
		error = error_wrap(error, "standard input is a pipe, and no -i names a file");
	TRY(error);
	return profile_create(options, recording, ret);
}

struct error *profile_open_fd(const struct profile_options *options, int fd, struct profile **ret)
{
	struct recording *recording;
	TRY(recording_open_fd(fd, "-", &recording));
	return profile_create(options, recording, ret);
}

void profile_close(struct profile *profile)
{
	if (profile->feed)
		feed_destroy(profile->feed);
	if (profile->trace)
		trace_close(profile->trace);
	if (profile->machine)
		machine_destroy(profile->machine);
	binary_supply_close(profile->options.binaries.supply);
	recording_close(profile->recording);
	free(profile);
}

void profile_keep(struct profile *profile)
{
	if (!profile->recording->repeatable && !profile->feed->used)
		profile->feed->keep = true;
}

void profile_describe_losses(const struct profile *profile, struct text *lines)
{
	const struct profile_losses *losses = &profile->losses;
	if (losses->lost)
		text_printf(lines,
			    "Lost: %.2f%% of the samples (%" PRIu64
			    "): a ring was full; record with a larger -m or a lower -F\n",
			    100.0 * (double)losses->lost /
				    ((double)losses->lost + (double)profile->samples),
			    losses->lost);
	if (losses->throttles)
		text_printf(lines,
			    "Throttled: the kernel paused sampling %" PRIu64
			    " times; record with a lower -F\n",
			    losses->throttles);
	if (losses->malformed)
		text_printf(lines,
			    "Skipped: %" PRIu64
			    " samples are malformed or of no known event; record again\n",
			    losses->malformed);
	if (profile->recording->totals.damage)
		text_printf(lines,
			    "Damaged: the last %" PRIu64
			    " bytes of the recording are unreadable; copy or record it again\n",
			    profile->recording->totals.damage_size);
	if (profile->recording->totals.unflushed)
		text_puts(lines, "Unflushed: the recorder left its last compressed samples out; "
				 "record without -z, or with perch\n");
	if (profile->trace)
		trace_describe_losses(profile->trace, lines);
}
