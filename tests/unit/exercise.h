/* Runs untrusted bytes through the parsers. The fuzzers and the mutation test share this. */
#pragma once

#include <fcntl.h>
#include <sys/mman.h>

#include "util/base/file.h"
#include "util/view/raw/dump.h"
#include "util/view/raw/header.h"
#include "util/view/script/script.h"

/* A descriptor for a file in memory. */
static inline int file_holding(const void *bytes, size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);
	if (fd < 0 || file_write_all(fd, bytes, size))
		abort();
	return fd;
}

static inline bool succeeded(struct error *error)
{
	bool ok = !error;
	error_free(error);
	return ok;
}

/* Each gives whether the bytes were accepted. */

static inline bool exercise_reader(const uint8_t *bytes, size_t size)
{
	AUTO_CLOSE int fd = file_holding(bytes, size);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	AUTO(stream_drop) FILE *sink = fopen("/dev/null", "we");
	AUTO(recording_drop) struct recording *recording = nullptr;
	AUTO_TEXT struct text header = {};

	if (!succeeded(recording_open(path, true, &recording)))
		return false;
	header_print(&header, recording, true);
	return succeeded(dump_recording(&(struct profile_options){ .input = path }, sink));
}

static inline bool exercise_script(const uint8_t *bytes, size_t size)
{
	/* No name in the input leads to a file of this machine. */
	struct profile_options where = {
		.binaries = { .symfs = "/dev/null",
			      .kallsyms = "/dev/null",
			      .buildid_dir = "/dev/null" },
	};
	struct script_options options = {
		.fields.also_by_default = FIELD_RANGE(COMM, SIMD),
		.show = { true, true, true, true, true, true, true, true },
		.json = size % 2,
		.max_stack = UINT32_MAX,
	};
	AUTO(stream_drop) FILE *sink = fopen("/dev/null", "we");
	AUTO(profile_drop) struct profile *profile = nullptr;

	return succeeded(profile_open_fd(&where, file_holding(bytes, size), &profile)) &&
	       succeeded(script_print(profile, &options, sink));
}
