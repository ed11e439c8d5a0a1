/*
 * usage: spe_make [OPTION...] ARM64-BINARY
 * Writes a perf.data as an SPE recording of the binary would look. The same seed gives the same
 * records, whichever way the file names their threads.
 */
#include <inttypes.h>
#include <sys/mman.h>

#include "tests/spe/model.h"
#include "util/base/keymap.h"
#include "util/base/options.h"
#include "util/base/parse.h"
#include "util/data/record_build.h"
#include "util/data/writer.h"

enum {
	PID = 4100,
	HOST_PID = 900000, /* the same process, seen from the initial namespace */
	PMU_TYPE = 8,
	TURN_RECORDS = 100,
	RECORD_TICKS = 1024, /* and so the most CPUs */
	CLOCK_SHIFT = 22,
	CLOCK_MULT = 4194451,
};

constexpr uint64_t FIRST_TICK = UINT64_C(1) << 40;
constexpr uint64_t CLOCK_ZERO = 123456789;

enum threads_by {
	BY_CONTEXT,
	BY_SWITCH,
	BY_CPU_SWITCH,
	BY_NAMESPACE,
	BY_RING
};

struct settings {
	const char *output, *threads_by, *sharing, *midrs;
	uint64_t records, seed, cpus, threads, vector_bits, tile_bits, chunk, damage;
	bool version_2, no_clock, no_timestamps;
};

#define SETTING(field) OPTION(struct settings, field)
static const struct option_spec options[] = {
	{ "output", 'o', SETTING(output), "FILE", "- for a pipe" },
	{ "records", 'n', SETTING(records), "N", "how many" },
	{ "seed", 0, SETTING(seed), "N", "for the random choices" },
	{ "cpus", 0, SETTING(cpus), "N", "how many" },
	{ "threads", 0, SETTING(threads), "N", "at least as many as CPUs" },
	{ "threads-by", 0, SETTING(threads_by), "HOW",
	  "context, switch, cpu-switch, namespace, ring" },
	{ "sharing", 0, SETTING(sharing), "KIND", "of the ledger: false, true, none" },
	{ "midr", 0, SETTING(midrs), "LIST", "dealt out to the CPUs; several imply --v2" },
	{ "v2", 0, SETTING(version_2), nullptr, "metadata version 2" },
	{ "vector-bits", 0, SETTING(vector_bits), "N", "SVE's length" },
	{ "tile-bits", 0, SETTING(tile_bits), "N", "SME's" },
	{ "chunk", 0, SETTING(chunk), "BYTES", "in an AUXTRACE record" },
	{ "damage", 0, SETTING(damage), "N", "spoil a header in every Nth record" },
	{ "no-clock", 0, SETTING(no_clock), nullptr, "leave out TIME_CONV" },
	{ "no-timestamps", 0, SETTING(no_timestamps), nullptr, "close records with End" },
	{},
};

struct made_ring {
	struct text bytes;
	uint64_t offset;
};

struct maker {
	struct settings settings;
	enum threads_by threads_by;
	struct model model;
	u64_vec midrs;
	struct event spe, tracking;
	struct writer *writer;
	struct text side_band;
	VEC(struct made_ring) rings;
	uint64_t made;
};

static uint64_t midr_of(const struct maker *maker, size_t cpu)
{
	return maker->midrs.at[cpu % maker->midrs.len];
}

static struct record_trailer trailer_at(const struct maker *maker, uint32_t thread, uint32_t cpu,
					uint64_t ticks)
{
	uint64_t time =
		CLOCK_ZERO + (uint64_t)((unsigned __int128)ticks * CLOCK_MULT >> CLOCK_SHIFT);
	return (struct record_trailer){ &maker->tracking,	  PID, PID + thread, cpu, time,
					maker->tracking.ids.at[0] };
}

static struct error *write_header(struct maker *maker)
{
	uint32_t cpus = maker->settings.cpus;
	uint64_t sample_type =
		PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
		(maker->threads_by == BY_RING ? 0 : PERF_SAMPLE_TIME | PERF_SAMPLE_CPU);
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.sample_period = 1024,
					.sample_type = sample_type,
					.sample_id_all = 1 };
	maker->tracking =
		(struct event){ attr, xstrdup("dummy:u"), .index = 1, .leader = 1, .members = 1 };
	maker->tracking.attr.context_switch = maker->threads_by != BY_RING;
	attr.type = PMU_TYPE;
	attr.config = 3;
	attr.sample_type |= PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR;
	maker->spe =
		(struct event){ attr, xstrdup("arm_spe_0/ts_enable=1,pa_enable=1/"), .members = 1 };
	vec_push(&maker->spe.ids, 1);
	vec_push(&maker->tracking.ids, 2);

	AUTO_FREE char *cpu_id = xasprintf("0x%016" PRIx64, midr_of(maker, 0));
	AUTO_FREE char *all_cpus = xasprintf("0-%u", cpus - 1);
	AUTO(features_release)
	struct features features = {
		.hostname = "made-up",
		.machine = "aarch64",
		.cpu_id = cpu_id,
		.cpus_available = cpus,
		.cpus_online = cpus,
		.cacheline_size = 64,
	};
	vec_push(&features.numa_nodes, (struct numa_node){ 0, 1 << 24, 1 << 23, all_cpus });
	vec_push(&features.pmus, (struct pmu_mapping){ PMU_TYPE, "arm_spe_0" });
	const enum feature present[] = { FEATURE_HOSTNAME,    FEATURE_ARCH,
					 FEATURE_CPUID,	      FEATURE_NRCPUS,
					 FEATURE_CLN_SIZE,    FEATURE_NUMA_TOPOLOGY,
					 FEATURE_PMU_MAPPINGS };
	for (size_t i = 0; i < ARRAY_LEN(present); i++)
		features_set(&features, present[i]);
	struct event *both[] = { &maker->spe, &maker->tracking };
	return writer_start(maker->writer, &(event_vec){ both, 2 }, &features);
}

static void add_tool_record(struct text *out, uint32_t type, const u64_vec *words)
{
	size_t start = record_begin(out, type, 0);
	text_add(out, words->at, words->len * sizeof(uint64_t));
	record_end(out, start, nullptr);
}

#define ADD_WORDS(vec, ...) vec_append(vec, KEY(__VA_ARGS__), ARRAY_LEN(KEY(__VA_ARGS__)))

static void add_metadata(struct maker *maker)
{
	AUTO_VEC u64_vec clock = {}, info = {};
	ADD_WORDS(&clock, CLOCK_SHIFT, CLOCK_MULT, CLOCK_ZERO, FIRST_TICK / 2, UINT64_MAX >> 8,
		  0x101);
	if (!maker->settings.no_clock)
		add_tool_record(&maker->side_band, RECORD_TIME_CONV, &clock);

	bool version_2 = maker->settings.version_2 || maker->midrs.len > 1;
	if (version_2)
		ADD_WORDS(&info, 4, 2, 4, PMU_TYPE, maker->settings.cpus);
	else
		ADD_WORDS(&info, 4, PMU_TYPE, 0);
	for (size_t cpu = 0; version_2 && cpu < maker->settings.cpus; cpu++)
		ADD_WORDS(&info, 0x1010101010101010, cpu, 4, midr_of(maker, cpu), PMU_TYPE, 1024,
			  0x3fe0ffe);
	add_tool_record(&maker->side_band, RECORD_AUXTRACE_INFO, &info);
}

static void add_process(struct maker *maker, const char *path)
{
	struct text *out = &maker->side_band;
	struct record_trailer trailer = trailer_at(maker, 0, 0, FIRST_TICK / 2);
	record_add_comm(out, &(struct comm_record){ PID, PID, true, strrchr(path, '/') + 1 },
			&trailer);
	struct mmap_record mmap = { PID,
				    PID,
				    MODEL_HEAP,
				    MODEL_HEAP_SIZE,
				    .prot = PROT_READ | PROT_WRITE,
				    .flags = MAP_PRIVATE,
				    .path = "[heap]" };
	record_add_mmap(out, &mmap, PERF_RECORD_MISC_USER, &trailer);
	vec_for_each(segment, &maker->model.program->segments) {
		mmap = (struct mmap_record){ PID,
					     PID,
					     segment->address,
					     segment->size,
					     segment->offset,
					     .prot = segment->prot,
					     .flags = MAP_PRIVATE,
					     .path = path };
		record_add_mmap(out, &mmap, PERF_RECORD_MISC_USER, &trailer);
	}
	for (uint32_t thread = 1; thread < maker->settings.threads; thread++)
		record_add_task(out, PERF_RECORD_FORK, 0,
				&(struct task_record){ PID, PID, PID + thread, PID, trailer.time },
				&trailer);
}

static void add_switch(struct maker *maker, uint16_t misc, struct record_trailer own,
		       uint32_t other)
{
	bool wide = maker->threads_by == BY_CPU_SWITCH;
	size_t start = record_begin(&maker->side_band,
				    wide ? PERF_RECORD_SWITCH_CPU_WIDE : PERF_RECORD_SWITCH, misc);
	if (wide) {
		put_u32(&maker->side_band, PID);
		put_u32(&maker->side_band, PID + other);
	}
	record_end(&maker->side_band, start, &own);
}

/* One thread's turn on one CPU. In each turn the threads move on by one CPU. */
static void add_turn(struct maker *maker, uint64_t turn, uint32_t cpu)
{
	const struct settings *settings = &maker->settings;
	enum threads_by by = maker->threads_by;
	uint32_t thread = (cpu + turn) % settings->threads;
	uint32_t before = (thread + settings->threads - 1) % settings->threads;
	uint64_t ticks = FIRST_TICK + turn * (TURN_RECORDS + 1) * RECORD_TICKS + cpu;
	if (by != BY_RING) {
		add_switch(maker, PERF_RECORD_MISC_SWITCH_OUT,
			   trailer_at(maker, before, cpu, ticks), thread);
		add_switch(maker, 0, trailer_at(maker, thread, cpu, ticks + 8), before);
	}
	for (int i = 0; i < TURN_RECORDS && maker->made < settings->records; i++) {
		struct made_record record = model_next(&maker->model, thread, midr_of(maker, cpu));
		ticks += RECORD_TICKS;
		record.ticks = settings->no_timestamps ? 0 : ticks;
		record.context = by == BY_CONTEXT     ? PID + (int64_t)thread
				 : by == BY_NAMESPACE ? HOST_PID + (int64_t)thread
						      : MADE_ABSENT;
		uint8_t bytes[MADE_RECORD_MOST];
		size_t size = made_record_encode(&record, 64, bytes);
		if (++maker->made % (settings->damage ?: UINT64_MAX) == 0)
			bytes[maker->made % 2 ? 0 : 9] = 0xff;
		text_add(&maker->rings.at[by == BY_RING ? thread : cpu].bytes, bytes, size);
	}
}

static struct error *write_round(struct maker *maker)
{
	TRY(writer_add(maker->writer, maker->side_band.at, maker->side_band.len));
	maker->side_band.len = 0;
	bool per_thread = maker->threads_by == BY_RING;
	for (uint32_t i = 0; i < maker->rings.len; i++) {
		struct made_ring *ring = &maker->rings.at[i];
		struct trace_header header = { ring->offset, 0, i, per_thread ? PID + i : PID,
					       per_thread ? UINT32_MAX : i };
		if (ring->bytes.len)
			TRY(writer_add_trace(maker->writer, &header,
					     &(struct iovec){ ring->bytes.at, ring->bytes.len },
					     1));
		ring->offset += ring->bytes.len;
		ring->bytes.len = 0;
	}
	return writer_end_round(maker->writer);
}

static struct error *choose(const char *word, const char *list, unsigned int *ret)
{
	AUTO(arena_release) struct arena arena = {};
	AUTO_VEC string_vec words = {};
	parse_list(list, &arena, &words);
	for (*ret = 0; *ret < words.len; ++*ret)
		if (!strcmp(words.at[*ret], word))
			return nullptr;
	return error_usage("'%s' is not one of %s", word, list);
}

static struct error *settle(struct maker *maker)
{
	const struct settings *settings = &maker->settings;
	TRY(choose(settings->threads_by, "context,switch,cpu-switch,namespace,ring",
		   &maker->threads_by));
	TRY(choose(settings->sharing, "false,true,none", &maker->model.sharing));
	for (const char *at = settings->midrs; at; at = strchr(at + 1, ','))
		vec_push(&maker->midrs, strtoull(at + (*at == ','), nullptr, 16));
	if (!settings->cpus || settings->cpus > MIN(settings->threads, RECORD_TICKS))
		return error_usage("there must be 1 to %d CPUs, and no fewer threads",
				   RECORD_TICKS);
	maker->model.seed = settings->seed << 32;
	maker->model.vector_bits = settings->vector_bits;
	maker->model.tile_bits = settings->tile_bits;
	vec_resize(&maker->rings,
		   maker->threads_by == BY_RING ? settings->threads : settings->cpus);
	return nullptr;
}

static void maker_release(struct maker *maker)
{
	writer_drop(&maker->writer);
	vec_for_each(ring, &maker->rings)
		text_release(&ring->bytes);
	vec_release(&maker->rings);
	vec_release(&maker->midrs);
	text_release(&maker->side_band);
	free(maker->spe.name);
	free(maker->tracking.name);
	vec_release(&maker->spe.ids);
	vec_release(&maker->tracking.ids);
}

static struct error *make(struct command_line *line)
{
	AUTO(maker_release)
	struct maker maker = {
		.settings = { "perf.data", "context", "false", "410fd4f0", .records = 10000,
			      .seed = 1, .cpus = 4, .threads = 6, .vector_bits = 256,
			      .tile_bits = 1024, .chunk = 1 << 20 },
	};
	TRY(options_parse(options, &maker.settings, line));
	AUTO_FREE char *path = line->argc == 1 ? realpath(line->argv[0], nullptr) : nullptr;
	if (!path) {
		AUTO_TEXT struct text help = {};
		options_describe(options, &help);
		text_flush(&help, stderr);
		return error_usage("name one arm64 binary that exists");
	}
	TRY(settle(&maker));
	AUTO(program_release) struct program program = {};
	TRY(program_load(path, &program));
	maker.model.program = &program;

	TRY(writer_open(&(struct writer_options){ maker.settings.output }, &maker.writer));
	TRY(write_header(&maker));
	add_metadata(&maker);
	add_process(&maker, path);
	for (uint64_t turn = 0; maker.made < maker.settings.records; turn++) {
		for (uint32_t cpu = 0; cpu < maker.settings.cpus; cpu++)
			add_turn(&maker, turn, cpu);
		if (maker.rings.at[0].bytes.len >= maker.settings.chunk)
			TRY(write_round(&maker));
	}
	TRY(write_round(&maker));
	return writer_publish(maker.writer);
}

int main(int argc, char **argv)
{
	AUTO(error_drop) struct error *error = make(&(struct command_line){ argc, argv });
	if (error)
		notice("%s", error->message);
	return error ? (int)error->status : 0;
}
