/* The header features of a recording. What a recording lacks is zero or NULL. */
#pragma once

#include "util/base/vec.h"
#include "util/data/build_id.h"

/* An entry of HEADER_BUILD_ID. */
struct named_build_id {
	const char *path;
	struct build_id id;
	bool kernel;
};

struct features {
	const char *hostname, *os_release, *machine, *cpu_id;
	uint32_t cpus_available, cpus_online;
	uint32_t cacheline_size;
	string_vec command_line;
	VEC(struct named_build_id) build_ids;
	uint64_t first_sample_time, last_sample_time;
};
