/*
 * The header features of a recording, as the reader parses them and the writer writes them. What a
 * recording lacks is zero or null. All zeros is an empty set. Strings belong to `arena`, or to
 * someone who outlives the set. EVENT_DESC and GROUP_DESC live in the events (event.h).
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/cursor.h"
#include "util/base/vec.h"
#include "util/data/build_id.h"

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID,
	FEATURE_HOSTNAME,
	FEATURE_OSRELEASE,
	FEATURE_VERSION,
	FEATURE_ARCH,
	FEATURE_NRCPUS,
	FEATURE_CPUDESC,
	FEATURE_CPUID,
	FEATURE_TOTAL_MEM,
	FEATURE_CMDLINE,
	FEATURE_EVENT_DESC,
	FEATURE_CPU_TOPOLOGY,
	FEATURE_NUMA_TOPOLOGY,
	FEATURE_BRANCH_STACK,
	FEATURE_PMU_MAPPINGS,
	FEATURE_GROUP_DESC,
	FEATURE_AUXTRACE,
	FEATURE_STAT,
	FEATURE_CACHE,
	FEATURE_SAMPLE_TIME,
	FEATURE_MEM_TOPOLOGY,
	FEATURE_CLOCKID,
	FEATURE_DIR_FORMAT,
	FEATURE_BPF_PROG_INFO,
	FEATURE_BPF_BTF,
	FEATURE_COMPRESSED,
	FEATURE_CPU_PMU_CAPS,
	FEATURE_CLOCK_DATA,
	FEATURE_HYBRID_TOPOLOGY,
	FEATURE_PMU_CAPS,
	FEATURE_CPU_DOMAIN_INFO,
	FEATURE_E_MACHINE,
	FEATURE_CLN_SIZE,
	FEATURE_MEMORY_RANGES,
	FEATURE_BOOT_ID,
	FEATURE_PERF_END,

	FEATURE_SIMPLEPERF_FILE = 128,
	FEATURE_SIMPLEPERF_META_INFO,
	FEATURE_SIMPLEPERF_DEBUG_UNWIND,
	FEATURE_SIMPLEPERF_DEBUG_UNWIND_FILE,
	FEATURE_SIMPLEPERF_FILE2,

	/* A u32 version, a u32 count, then that many pairs of strings: `notes`. */
	FEATURE_PERCH = 250,
	FEATURE_BITS = 256,
};

enum {
	FEATURE_PERCH_VERSION = 1,
	FEATURE_COMPRESSION_ZSTD = 1,
	FEATURE_DOMAIN_NAMES_SINCE = 17, /* the first schedstat version that names its domains */
};

struct feature_pair {
	const char *key, *value;
};
typedef VEC(struct feature_pair) feature_pair_vec;

/* Starts the path of an entry that holds the digest of a file with no build id. */
#define DIGEST_PREFIX "[digest "

/* An entry of HEADER_BUILD_ID. */
struct named_build_id {
	const char *path;
	struct build_id id;
	bool kernel;
	bool guest;
};

/* Each is -1 where it is unknown. */
struct cpu_place {
	int32_t core, socket, die;
};

struct cpu_topology {
	string_vec sockets, dies, cores; /* the CPU list of each, such as "0-3,8" */
	VEC(struct cpu_place) cpus;	 /* by CPU number; empty in old files */
};

struct numa_node {
	uint32_t id;
	uint64_t total_kb, free_kb;
	const char *cpus;
};

struct cpu_cache {
	uint32_t level, line_size, sets, ways;
	const char *type, *size, *cpus;
};

/* The blocks of physical memory that a node holds. */
struct memory_node {
	uint64_t id;
	u32_vec blocks; /* sorted */
};

struct memory_range {
	uint64_t base, length;
	int32_t node;
	uint8_t local_region, remote_region;
};

struct pmu_mapping {
	uint32_t type;
	const char *name;
};

struct pmu_caps {
	const char *pmu;
	feature_pair_vec caps;
};

struct sched_domain {
	uint32_t number;
	const char *name; /* null before FEATURE_DOMAIN_NAMES_SINCE */
	const char *mask, *cpus;
};

struct cpu_domains {
	uint32_t cpu;
	VEC(struct sched_domain) domains;
};

struct domain_info {
	uint32_t version; /* of schedstat */
	uint32_t max_domains;
	bool counted; /* the section holds nr_cpus */
	VEC(struct cpu_domains) cpus;
};

/* One instant, on the wall clock and on the samples' clock. */
struct clock_data {
	uint32_t clockid;
	uint64_t wall_ns, clock_ns;
};

struct compression {
	uint32_t version, type, level, ratio, mmap_len;
};

/* Where an AUXTRACE record is in the file. */
struct trace_location {
	uint64_t offset, size;
};

struct bpf_program {
	uint32_t id;
	const char *name;
	uint8_t tag[8];
	uint64_t address, size; /* of its first function */
};

struct features {
	uint64_t present[FEATURE_BITS / 64];
	uint64_t malformed[FEATURE_BITS / 64]; /* in the file but unreadable, so not `present` */

	const char *hostname, *os_release, *version, *machine, *cpu_description, *cpu_id, *boot_id;
	uint32_t cpus_available, cpus_online;
	uint32_t cacheline_size;
	uint32_t elf_machine, elf_flags;
	uint64_t total_memory_kb;
	string_vec command_line;
	VEC(struct named_build_id) build_ids;
	bool has_digests; /* among them */
	uint64_t first_sample_time, last_sample_time;
	struct cursor tracing_data;
	struct cpu_topology topology;
	VEC(struct numa_node) numa_nodes;
	VEC(struct cpu_cache) caches;
	uint64_t memory_block_size;
	VEC(struct memory_node) memory_nodes;
	VEC(struct memory_range) memory_ranges;
	VEC(struct pmu_mapping) pmus;
	feature_pair_vec cpu_pmu_caps;
	VEC(struct pmu_caps) pmu_caps;
	feature_pair_vec hybrid_pmus; /* each PMU's name and CPU list */
	struct domain_info domains;
	uint64_t clock_resolution_ns;
	struct clock_data clock;
	struct compression compression;
	uint64_t directory_version;
	VEC(struct trace_location) traces;
	VEC(struct bpf_program) bpf_programs;
	u32_vec btf_ids;
	feature_pair_vec simpleperf_info;
	feature_pair_vec notes; /* FEATURE_PERCH */

	struct arena arena;
};

static inline bool feature_bit(const uint64_t *bits, unsigned int feature)
{
	return bits[feature / 64] >> feature % 64 & 1;
}

static inline bool features_has(const struct features *features, enum feature feature)
{
	return feature_bit(features->present, feature);
}

static inline void features_set(struct features *features, enum feature feature)
{
	features->present[feature / 64] |= 1ULL << feature % 64;
}

/* Frees every vector, nested ones too, and the arena. */
void features_release(struct features *features);

/* perf's name, such as "CPU_TOPOLOGY"; null for an unknown feature. */
const char *feature_name(unsigned int feature);
/* The value of the first pair with this key, or null. */
const char *feature_pair_find(const feature_pair_vec *pairs, const char *key);
/* The PMU that has this attr.type, or null. */
const char *features_pmu_name(const struct features *features, uint32_t type);
