/*
 * Writes recordings that no machine at hand can make. It shares no code with perch's writer, and
 * the tests give its files to perf too.
 *
 *	make_recording FILE [big-endian] [32-bit] [pipe] [directory] [deferred] [leader] [rich]
 *		[hostile] [bad-feature] [samples=N] [processes=N] [mappings=N]
 *		[schedstat=VERSION] [counted]
 */
#include <linux/perf_event.h>
#include <sys/stat.h>

#include "util/base/text.h"

enum {
	ATTR_SIZE = 128,
	HEADER_SIZE = 104,
	FIRST_PID = 100,
	FIRST_ID = 7,
	CODE = 0x400000,
	MAPPING_SIZE = 0x10000,
	SAMPLES_PER_ROUND = 2000,
};

struct recipe {
	bool big_endian, narrow, pipe, directory, deferred, leader, rich, hostile, bad_feature,
		counted;
	unsigned long samples, processes, mappings, schedstat;
};

struct output {
	const struct recipe *recipe;
	struct text bytes;
};

static void put_at(struct output *out, size_t at, uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		out->bytes.at[at + (out->recipe->big_endian ? size - 1 - i : i)] = value >> 8 * i;
}

static void put(struct output *out, uint64_t value, size_t size)
{
	text_repeat(&out->bytes, 0, size);
	put_at(out, out->bytes.len - size, value, size);
}

static void put_all(struct output *out, size_t size, const uint64_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put(out, values[i], size);
}

#define PUT(out, size, ...)                                                                        \
	put_all(out, size, (uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }) / 8)

static void put_padded(struct output *out, const char *string, size_t alignment)
{
	text_puts(&out->bytes, string);
	text_repeat(&out->bytes, 0, alignment - strlen(string) % alignment);
}

static void put_string(struct output *out, const char *string)
{
	put(out, (strlen(string) / 64 + 1) * 64, 4);
	put_padded(out, string, 64);
}

/* A bit-field, where the writer's compiler would put it in its word. */
static uint64_t bits(const struct output *out, unsigned int first, unsigned int width,
		     uint64_t value)
{
	return value << (out->recipe->big_endian ? 64 - first - width : first);
}

static size_t begin(struct output *out, uint32_t type, uint16_t misc)
{
	put(out, type, 4);
	PUT(out, 2, misc, 0);
	return out->bytes.len - 8;
}

static void end(struct output *out, size_t start)
{
	put_at(out, start + 6, out->bytes.len - start, 2);
}

static void end_with_trailer(struct output *out, size_t start, uint32_t pid, uint64_t time)
{
	PUT(out, 4, pid, pid);
	put(out, time, 8);
	PUT(out, 4, 1, 0);
	put(out, FIRST_ID, 8);
	end(out, start);
}

static void put_attr(struct output *out, unsigned int index)
{
	const struct recipe *recipe = out->recipe;
	uint64_t fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			  PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;
	fields |= recipe->leader ? PERF_SAMPLE_READ : 0;
	fields |= recipe->deferred || recipe->rich ? PERF_SAMPLE_CALLCHAIN : 0;
	fields |= recipe->rich ? PERF_SAMPLE_ADDR | PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK |
					 PERF_SAMPLE_REGS_USER | PERF_SAMPLE_WEIGHT |
					 PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR |
					 PERF_SAMPLE_DATA_PAGE_SIZE
			       : 0;
	size_t start = out->bytes.len;

	PUT(out, 4, PERF_TYPE_HARDWARE, ATTR_SIZE);
	PUT(out, 8, index, 1000, fields, PERF_FORMAT_ID | (recipe->leader ? PERF_FORMAT_GROUP : 0));
	/* exclude_kernel, exclude_hv, precise_ip = 3, sample_id_all, and the two for deferred
	 * chains */
	put(out,
	    bits(out, 5, 1, 1) | bits(out, 6, 1, 1) | bits(out, 15, 2, 3) | bits(out, 18, 1, 1) |
		    bits(out, 38, 2, recipe->deferred ? 3 : 0),
	    8);
	PUT(out, 8, 0, 0, 0, recipe->rich ? PERF_SAMPLE_BRANCH_ANY : 0, recipe->rich ? 3 : 0);
	text_repeat(&out->bytes, 0, start + ATTR_SIZE - out->bytes.len);
}

static void put_process(struct output *out, unsigned long index)
{
	const struct recipe *recipe = out->recipe;
	uint32_t pid = FIRST_PID + index;
	AUTO_FREE char *comm = recipe->hostile ? xstrdup("a\033[2J\"\\\n\xff")
					       : xasprintf("task%lu", index % 1000);

	size_t start = begin(out, PERF_RECORD_COMM, 0);
	PUT(out, 4, pid, pid);
	put_padded(out, comm, 8);
	end_with_trailer(out, start, pid, 1000 + index);
	for (unsigned long i = 0; i < recipe->mappings; i++) {
		AUTO_FREE char *path =
			xasprintf("/made-up/lib%lu%s.so", i % 1000, recipe->hostile ? comm : "");
		start = begin(out, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER);
		PUT(out, 4, pid, pid);
		PUT(out, 8, CODE + i * MAPPING_SIZE, MAPPING_SIZE, 0x1000);
		PUT(out, 4, 8, 1);
		PUT(out, 8, 500 + i % 1000, 3);
		PUT(out, 4, 5, 2);
		put_padded(out, path, 8);
		end_with_trailer(out, start, pid, 1000 + index);
	}
}

static void put_rich_fields(struct output *out, uint64_t ip, unsigned long index)
{
	PUT(out, 8, 3, PERF_CONTEXT_USER, ip, CODE + 0x20);
	PUT(out, 4, 4, 0);
	PUT(out, 8, 1, ip - 8, ip,
	    bits(out, index % 2, 1, 1) | bits(out, 4, 16, 300 + index) |
		    bits(out, 20, 4, PERF_BR_CALL));
	PUT(out, 8, PERF_SAMPLE_REGS_ABI_64, 0xaa00 + index, 0xbb00);
	PUT(out, 8, 40 + index, 0x10268100142, 0x7000 + index, 4096);
}

static void put_sample(struct output *out, unsigned long index)
{
	const struct recipe *recipe = out->recipe;
	const uint64_t user_deferred = -640;
	uint32_t pid = FIRST_PID + index % recipe->processes;
	uint64_t ip = CODE + index * 7919 % recipe->mappings * MAPPING_SIZE + 0x100 + index % 64;
	uint64_t time = 5000000000 + index * 1000;

	size_t start = begin(out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
	PUT(out, 8, FIRST_ID + (recipe->leader ? 0 : index % 3 == 0), ip);
	PUT(out, 4, pid, pid);
	put(out, time, 8);
	if (recipe->rich)
		put(out, 0x600000 + 8 * index, 8);
	PUT(out, 4, index % 2, 0);
	put(out, 1000 + index % 5, 8);
	if (recipe->leader)
		PUT(out, 8, 2, 1000 * (index + 1), FIRST_ID, index / 2 * 30, FIRST_ID + 1);
	if (recipe->deferred)
		PUT(out, 8, 2, user_deferred, 0x9000 + index);
	if (recipe->rich)
		put_rich_fields(out, ip, index);
	end(out, start);

	if (recipe->deferred) {
		start = begin(out, 22, PERF_RECORD_MISC_USER);
		PUT(out, 8, 0x9000 + index, 2, ip, CODE + 0x20);
		end_with_trailer(out, start, pid, time + 1);
	}
}

/* As two CPUs' rings give them: each in order, but one after the other. */
static void put_samples(struct output *first, struct output *second)
{
	const struct recipe *recipe = first->recipe;

	for (unsigned long base = 0; base < recipe->samples; base += SAMPLES_PER_ROUND) {
		unsigned long stop = MIN(base + SAMPLES_PER_ROUND, recipe->samples),
			      step = recipe->leader ? 1 : 2;
		for (unsigned long cpu = 0; cpu < step; cpu++)
			for (unsigned long i = base + cpu; i < stop; i += step)
				put_sample(cpu ? second : first, i);
		if (first == second)
			end(first, begin(first, 68, 0));
	}
}

/* CPU 1 is offline, and CPU 3 is in no domain. */
static void put_domains(struct output *out)
{
	PUT(out, 4, out->recipe->schedstat, 2);
	if (out->recipe->counted)
		put(out, 3, 4);
	for (unsigned int cpu = 0; cpu <= 2; cpu += 2) {
		PUT(out, 4, cpu, cpu ? 1 : 2);
		for (unsigned int domain = 0; domain < (cpu ? 1 : 2); domain++) {
			put(out, domain, 4);
			if (out->recipe->schedstat >= 17)
				put_string(out, domain ? "PKG" : "MC");
			put_string(out, domain ? "d" : "5");
			put_string(out, domain ? "0,2-3" : "0,2");
		}
	}
	PUT(out, 4, 3, 0);
}

/* False if the recording has no such feature. */
static bool put_feature(struct output *out, unsigned int feature)
{
	const struct recipe *recipe = out->recipe;
	size_t start = out->bytes.len;

	if (feature == 3)
		put_string(out, recipe->hostile ? "host\033[2J" : "made-up");
	if (feature == 4 && recipe->bad_feature)
		PUT(out, 4, 0xfffffff0, 0);
	if (feature == 6)
		put_string(out, "x86_64");
	if (feature == 7)
		PUT(out, 4, 4, 3);
	if (feature == 10)
		put(out, 123456, 8);
	if (feature == 17 && recipe->leader) {
		put(out, 1, 4);
		put_string(out, "{anon_group}");
		PUT(out, 4, 0, 2);
	}
	if (feature == 24 && recipe->directory)
		put(out, 1, 8);
	if (feature == 32 && recipe->schedstat)
		put_domains(out);
	if (feature == 60 && recipe->bad_feature)
		put(out, 0, 8);
	return out->bytes.len > start;
}

static void put_magic(struct output *out, uint64_t header_size)
{
	PUT(out, 8, 0x32454c4946524550, header_size);
}

static void put_pipe(struct output *out, const struct text *data)
{
	put_magic(out, 16);
	for (unsigned int i = 0; i < 2; i++) {
		size_t start = begin(out, 64, 0);
		put_attr(out, i);
		put(out, FIRST_ID + i, 8);
		end(out, start);
	}
	for (unsigned int feature = 0; feature < 64; feature++) {
		size_t start = begin(out, 80, 0);
		put(out, feature, 8);
		if (put_feature(out, feature))
			end(out, start);
		else
			out->bytes.len = start;
	}
	text_add(&out->bytes, data->at, data->len);
}

static void put_file(struct output *out, const struct text *data)
{
	enum {
		ATTRS = HEADER_SIZE + 16,
		ENTRY = ATTR_SIZE + 16,
		DATA = ATTRS + 2 * ENTRY
	};
	struct output bodies = { out->recipe };
	uint64_t present = 0, ends[64];

	for (unsigned int feature = 0; feature < 64; feature++) {
		present |= (uint64_t)put_feature(&bodies, feature) << feature;
		ends[feature] = bodies.bytes.len;
	}
	put_magic(out, HEADER_SIZE);
	PUT(out, 8, ENTRY, ATTRS, 2 * ENTRY, DATA, data->len, 0, 0);
	if (out->recipe->narrow)
		PUT(out, 4, present, present >> 32);
	else
		put(out, present, 8);
	PUT(out, 8, 0, 0, 0, FIRST_ID, FIRST_ID + 1);
	for (unsigned int i = 0; i < 2; i++) {
		put_attr(out, i);
		PUT(out, 8, HEADER_SIZE + 8 * i, 8);
	}
	text_add(&out->bytes, data->at, data->len);
	uint64_t base = out->bytes.len + 16ULL * __builtin_popcountll(present);
	for (unsigned int feature = 1; feature < 64; feature++)
		if (present >> feature & 1)
			PUT(out, 8, base + ends[feature - 1], ends[feature] - ends[feature - 1]);
	text_add(&out->bytes, bodies.bytes.at, bodies.bytes.len);
	text_release(&bodies.bytes);
}

static void save(struct output *out, const char *path, const char *suffix)
{
	AUTO_FREE char *name = xasprintf("%s%s", path, suffix);
	FILE *file = fopen(name, "we");
	if (!file || fwrite(out->bytes.at, 1, out->bytes.len, file) != out->bytes.len ||
	    fclose(file))
		abort();
	text_release(&out->bytes);
}

/* The number after "NAME=", 1 for a bare NAME, or `otherwise`. */
static unsigned long given(char **words, const char *name, unsigned long otherwise)
{
	for (size_t length = strlen(name); *words; words++)
		if (!strncmp(*words, name, length))
			return (*words)[length] == '=' ? strtoul(*words + length + 1, nullptr, 10)
						       : 1;
	return otherwise;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	char **words = argv + 2;
	struct recipe recipe = {
		.big_endian = given(words, "big-endian", 0),
		.narrow = given(words, "32-bit", 0),
		.pipe = given(words, "pipe", 0),
		.directory = given(words, "directory", 0),
		.deferred = given(words, "deferred", 0),
		.leader = given(words, "leader", 0),
		.rich = given(words, "rich", 0),
		.hostile = given(words, "hostile", 0),
		.bad_feature = given(words, "bad-feature", 0),
		.counted = given(words, "counted", 0),
		.samples = given(words, "samples", 60),
		.processes = given(words, "processes", 3),
		.mappings = given(words, "mappings", 2),
		.schedstat = given(words, "schedstat", 0),
	};
	struct output data = { &recipe }, file = { &recipe },
		      parts[] = { { &recipe }, { &recipe } };

	for (unsigned long i = 0; i < recipe.processes; i++)
		put_process(&data, i);
	if (recipe.directory) {
		put_samples(&parts[0], &parts[1]);
		mkdir(argv[1], 0700);
		save(&parts[0], argv[1], "/data.0");
		save(&parts[1], argv[1], "/data.1");
	} else {
		put_samples(&data, &data);
	}
	(recipe.pipe ? put_pipe : put_file)(&file, &data.bytes);
	save(&file, argv[1], recipe.directory ? "/data" : "");
	text_release(&data.bytes);
	return 0;
}
