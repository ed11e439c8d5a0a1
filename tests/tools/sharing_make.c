/*
 * sharing_make pebs|ibs FILE: makes up a recording of hardware memory samples. Each input line is
 *
 *	COUNT PID TID CPU ADDRESS KIND LATENCY [PHYSICAL]
 *
 * and the lines take turns until their counts run out; an empty line starts a later phase. KIND is
 * a name below, or `any` for seeded random data sources, addresses and latencies.
 *
 * Processes 100 and 200 have a private heap at 0x10000000, and one shared file: 100 at 0x20000000,
 * and 200 at 0x30000000. CPUs 0-1 share an L2 and node 0, and CPUs 2-3 are node 1.
 */
#include <inttypes.h>
#include <sys/mman.h>

#include "tests/unit/made_up.h"
#include "tests/unit/unit.h"

#define LEVEL(name) PERF_MEM_S(LVL, name)
#define NUMBER(name) PERF_MEM_S(LVLNUM, name)
#define SNOOP(name) PERF_MEM_S(SNOOP, name)
#define LOAD_HIT (PERF_MEM_S(OP, LOAD) | LEVEL(HIT))
#define REMOTE PERF_MEM_S(REMOTE, REMOTE)
#define OTHER_CHIP                                                                                 \
	(PERF_MEM_S(OP, LOAD) | LEVEL(NA) | NUMBER(NA) | REMOTE | PERF_MEM_S(SNOOPX, PEER))

/* As the kernel's drivers encode them. */
static const struct {
	const char *name;
	uint64_t pebs, ibs;
} kinds[] = {
	{ "l1", LOAD_HIT | LEVEL(L1) | NUMBER(L1) | SNOOP(NONE),
	  LOAD_HIT | LEVEL(L1) | NUMBER(L1) | SNOOP(NA) },
	{ "hitm", LOAD_HIT | LEVEL(L3) | NUMBER(L3) | SNOOP(HITM),
	  LOAD_HIT | LEVEL(L3) | NUMBER(L3) | SNOOP(HITM) },
	{ "locked", LOAD_HIT | LEVEL(L3) | NUMBER(L3) | SNOOP(HITM) | PERF_MEM_S(LOCK, LOCKED),
	  LOAD_HIT | LEVEL(L3) | NUMBER(L3) | SNOOP(HITM) | PERF_MEM_S(LOCK, LOCKED) },
	{ "remote", LOAD_HIT | LEVEL(REM_CCE1) | NUMBER(L3) | REMOTE | SNOOP(HITM),
	  LOAD_HIT | LEVEL(REM_CCE1) | NUMBER(ANY_CACHE) | REMOTE | PERF_MEM_S(HOPS, 1) |
		  SNOOP(HITM) },
	{ "dram", LOAD_HIT | LEVEL(LOC_RAM) | NUMBER(RAM) | SNOOP(MISS),
	  LOAD_HIT | LEVEL(LOC_RAM) | NUMBER(RAM) | SNOOP(NA) },
	{ "store", PERF_MEM_S(OP, STORE) | LEVEL(L1) | LEVEL(HIT) | SNOOP(NA),
	  PERF_MEM_S(OP, STORE) | LEVEL(L1) | LEVEL(HIT) | NUMBER(L1) | SNOOP(NA) },
	/* From a CPU that does not say where a line came from. */
	{ "miss", PERF_MEM_S(OP, LOAD) | LEVEL(L1) | LEVEL(MISS) | SNOOP(NA),
	  PERF_MEM_S(OP, LOAD) | LEVEL(L1) | LEVEL(MISS) | SNOOP(NA) },
	/* As Neoverse describes a line from another chip. */
	{ "chip", OTHER_CHIP, OTHER_CHIP },
};

enum {
	CODE = 0x400000,
	HEAP = 0x10000000,
};

struct stream {
	uint64_t left;
	struct sample sample; /* with no data source, `any` */
};
typedef VEC(struct stream) stream_vec;

static void describe_machine(struct features *features)
{
	features->numa_nodes.len = features->caches.len = 0;
	vec_push(&features->numa_nodes, (struct numa_node){ 0, 1024, 512, "0-1" });
	vec_push(&features->numa_nodes, (struct numa_node){ 1, 1024, 512, "2-3" });
	vec_push(&features->caches, (struct cpu_cache){ 3, 64, 1, 1, "Unified", "8M", "0-1" });
	vec_push(&features->caches, (struct cpu_cache){ 2, 64, 1, 1, "Unified", "1M", "0-1" });
	vec_push(&features->caches, (struct cpu_cache){ 1, 64, 1, 1, "Data", "32K", "0" });
	features_set(features, FEATURE_NUMA_TOPOLOGY);
	features_set(features, FEATURE_CACHE);
}

static void add_events(struct made_up *file, bool ibs)
{
	struct perf_event_attr attr = { .type = ibs ? 11 : PERF_TYPE_RAW,
					.precise_ip = ibs ? 0 : 2,
					.mmap_data = 1,
					.sample_type = MADE_UP_FIELDS | PERF_SAMPLE_ADDR |
						       PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_WEIGHT |
						       PERF_SAMPLE_DATA_SRC };
	made_up_event(file, ibs ? "ibs_op//" : "cpu/mem-loads,ldlat=30/P", attr);
	if (!ibs)
		made_up_event(file, "cpu/mem-stores/P", attr);
}

static void add_process(struct made_up *file, uint32_t pid, uint64_t shared)
{
	made_up_comm(file, pid, pid, "made\033up");
	made_up_mmap(file,
		     (struct mmap_record){ pid, .start = CODE, .length = 4096, .path = "/absent" });
	made_up_mmap(file,
		     (struct mmap_record){ pid, .start = HEAP, .length = 1 << 24,
					   .prot = PROT_READ | PROT_WRITE, .path = "[heap]" });
	made_up_mmap(file, (struct mmap_record){ pid, .start = shared, .length = 4096, .major = 8,
						 .inode = 77, .prot = PROT_READ | PROT_WRITE,
						 .flags = MAP_SHARED, .path = "/absent.db" });
	for (uint32_t tid = pid + 1; tid < pid + 4; tid++)
		made_up_fork(file, pid, pid, tid);
}

static void randomise(struct sample *sample, uint64_t *seed)
{
	uint64_t bits = next_random(seed), mask = next_random(seed) | PERF_MEM_S(LVL, HIT);
	/* Hops stay among the values that have a name. */
	sample->data_src = (bits & mask & ((UINT64_C(1) << 44) - 32)) | 1 << (bits >> 60) % 3;
	sample->addr = bits % 50 ? sample->addr + next_random(seed) % 8192 * 8 : 0;
	sample->weight = 1 + next_random(seed) % sample->weight;
}

static void play(struct made_up *file, stream_vec *streams)
{
	uint64_t seed = 0;
	for (bool more = true; more;) {
		more = false;
		vec_for_each(stream, streams) {
			if (!stream->left)
				continue;
			more |= --stream->left;
			struct sample sample = stream->sample;
			if (!sample.data_src)
				randomise(&sample, &seed);
			sample.event = file->events.at[sample.data_src & PERF_MEM_OP_STORE
							       ? file->events.len - 1
							       : 0];
			made_up_sample(file, sample);
		}
	}
	streams->len = 0;
}

static bool parse_stream(const char *line, bool ibs, struct stream *ret)
{
	struct sample *sample = &ret->sample;
	char kind[16];
	if (sscanf(line, "%" SCNu64 "%u%u%u%" SCNx64 "%15s%" SCNu64 "%" SCNx64, &ret->left,
		   &sample->pid, &sample->tid, &sample->cpu, &sample->addr, kind, &sample->weight,
		   &sample->phys_addr) < 7)
		return false;
	for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
		if (!strcmp(kind, kinds[i].name)) {
			sample->data_src = ibs ? kinds[i].ibs : kinds[i].pebs;
			sample->ip = 4 * i;
		}
	}
	sample->ip += CODE;
	sample->misc = PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP;
	return true;
}

int main(int argc, char **argv)
{
	if (argc != 3) {
		notice("usage: sharing_make pebs|ibs FILE");
		return STATUS_USAGE;
	}
	bool ibs = !strcmp(argv[1], "ibs");
	struct made_up *file = made_up_create(argv[2]);
	describe_machine(&file->features);
	add_events(file, ibs);
	add_process(file, 100, 0x20000000);
	add_process(file, 200, 0x30000000);
	AUTO_VEC stream_vec streams = {};
	for (char line[256]; fgets(line, sizeof(line), stdin);) {
		struct stream stream = {};
		if (parse_stream(line, ibs, &stream))
			vec_push(&streams, stream);
		else
			play(file, &streams);
	}
	play(file, &streams);
	made_up_finish(file);
	return STATUS_OK;
}
