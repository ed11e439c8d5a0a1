/* The reader on recordings that are built here, whole and mutated. */
#include <glob.h>
#include <zstd.h>

#include "tests/unit/exercise.h"
#include "tests/unit/unit.h"
#include "util/data/record_build.h"

static void begin_pipe(struct text *out, const struct perf_event_attr *attr)
{
	text_puts(out, "PERFILE2");
	put_u64(out, 16);
	size_t start = record_begin(out, RECORD_HEADER_ATTR, 0);
	text_add(out, attr, MIN(attr->size, sizeof(*attr)));
	text_repeat(out, 0, (long)attr->size - (long)sizeof(*attr));
	put_u64(out, 77);
	record_end(out, start, nullptr);
}

static struct recording *open_bytes(const struct text *bytes)
{
	struct recording *recording = nullptr;
	assert_ok(recording_open_fd(file_holding(bytes->at, bytes->len), "test", &recording));
	return recording;
}

static uint64_t count_samples(struct recording *recording)
{
	for (struct chunk *chunk;; chunk_free(chunk)) {
		assert_ok(recording_next(recording, &chunk));
		if (!chunk)
			return recording->totals.records[PERF_RECORD_SAMPLE];
	}
}

static void every_attr_size_is_read(void **state)
{
	static const uint32_t sizes[] = { 64, 72, 80, 96, 104, 112, 120, 128, 136, 144, 176, 256 };

	for (size_t i = 0; i < ARRAY_LEN(sizes); i++) {
		AUTO_TEXT struct text bytes = {};
		begin_pipe(&bytes,
			   &(struct perf_event_attr){
				   .size = sizes[i], .config = 5, .config2 = 9, .config3 = 4 });
		AUTO(recording_drop) struct recording *recording = open_bytes(&bytes);
		const struct event *event = recording->events.at[0];
		assert_string_equal(event->name, "branch-misses");
		assert_int_equal(event->attr.config2, sizes[i] >= 72 ? 9 : 0);
		assert_int_equal(event->attr.config3, sizes[i] >= 136 ? 4 : 0);
		assert_int_equal(event->ids.len, 1);
		assert_int_equal(event->ids.at[0], 77);
	}
}

#define WORDS_OF(...) (const uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ })

/* Any choice of fields decodes to the values put in, and no shorter record does. */
static void every_sample_field_is_found(void **state)
{
	const struct {
		uint64_t field;
		const uint64_t *words;
		size_t size;
	} layout[] = {
		{ PERF_SAMPLE_IDENTIFIER, WORDS_OF(77) },
		{ PERF_SAMPLE_IP, WORDS_OF(1) },
		{ PERF_SAMPLE_TID, WORDS_OF(3ULL << 32 | 2) },
		{ PERF_SAMPLE_TIME, WORDS_OF(4) },
		{ PERF_SAMPLE_ADDR, WORDS_OF(5) },
		{ PERF_SAMPLE_ID, WORDS_OF(77) },
		{ PERF_SAMPLE_STREAM_ID, WORDS_OF(6) },
		{ PERF_SAMPLE_CPU, WORDS_OF(7) },
		{ PERF_SAMPLE_PERIOD, WORDS_OF(8) },
		{ PERF_SAMPLE_READ, WORDS_OF(2, 100, 9, 77, 0, 10, 78, 0) },
		{ PERF_SAMPLE_CALLCHAIN, WORDS_OF(2, 11, 12) },
		{ PERF_SAMPLE_RAW, WORDS_OF(12, 0) },
		{ PERF_SAMPLE_BRANCH_STACK, WORDS_OF(1, 13, 14, 15, 0, 16) },
		{ PERF_SAMPLE_REGS_USER,
		  WORDS_OF(2 | SAMPLE_REGS_SIMD, 17, 18, 1, 2, 1, 1, 0, 0, 0) },
		{ PERF_SAMPLE_STACK_USER, WORDS_OF(16, 0, 0, 8) },
		{ PERF_SAMPLE_WEIGHT_STRUCT, WORDS_OF(21ULL << 48 | 20ULL << 32 | 19) },
		{ PERF_SAMPLE_DATA_SRC, WORDS_OF(22) },
		{ PERF_SAMPLE_TRANSACTION, WORDS_OF(23) },
		{ PERF_SAMPLE_REGS_INTR, WORDS_OF(0) },
		{ PERF_SAMPLE_PHYS_ADDR, WORDS_OF(24) },
		{ PERF_SAMPLE_CGROUP, WORDS_OF(25) },
		{ PERF_SAMPLE_DATA_PAGE_SIZE, WORDS_OF(26) },
		{ PERF_SAMPLE_CODE_PAGE_SIZE, WORDS_OF(27) },
		{ PERF_SAMPLE_AUX, WORDS_OF(8, 0) },
	};
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		uint64_t fields =
			(next_random(&seed) & SAMPLE_KNOWN_FIELDS & ~(uint64_t)PERF_SAMPLE_WEIGHT) |
			PERF_SAMPLE_IP;
		struct perf_event_attr attr = {
			.sample_type = fields,
			.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
				       PERF_FORMAT_ID | PERF_FORMAT_LOST,
			.branch_sample_type =
				PERF_SAMPLE_BRANCH_HW_INDEX | PERF_SAMPLE_BRANCH_COUNTERS,
			.sample_regs_user = 0x11,
			.sample_regs_intr = 0xff,
		};
		AUTO(event_drop) struct event *event = event_create(&attr, nullptr, 0);
		AUTO_TEXT struct text record = {};
		record_begin(&record, PERF_RECORD_SAMPLE, 0);
		for (size_t i = 0; i < ARRAY_LEN(layout); i++)
			text_add(&record, layout[i].words,
				 fields & layout[i].field ? layout[i].size : 0);
		record_end(&record, 0, nullptr);

		struct sample s;
		sample_reset(&s, event);
		assert_true(sample_decode(&s, (const uint8_t *)record.at));
#define EXPECT(field, condition) assert_true(!(fields & PERF_SAMPLE_##field) || (condition))
		EXPECT(TID, s.pid == 2 && s.tid == 3);
		EXPECT(TIME, s.time == 4);
		EXPECT(ADDR, s.addr == 5);
		EXPECT(STREAM_ID, s.stream_id == 6);
		EXPECT(CPU, s.cpu == 7);
		EXPECT(PERIOD, s.period == 8);
		EXPECT(READ, s.read.left == 64);
		EXPECT(CALLCHAIN, s.callchain.count == 2 && words_get(s.callchain, 1) == 12);
		EXPECT(RAW, s.raw.left == 12);
		EXPECT(BRANCH_STACK, s.branch_index == 13 && words_get(s.branches, 1) == 15 &&
					     words_get(s.branch_counters, 0) == 16);
		EXPECT(REGS_USER, s.user_regs.abi == 2 && words_get(s.user_regs.values, 1) == 18);
		EXPECT(STACK_USER, s.stack.left == 8);
		EXPECT(WEIGHT_STRUCT,
		       s.weight == 19 && s.insn_latency == 20 && s.retire_latency == 21);
		EXPECT(DATA_SRC, s.data_src == 22);
		EXPECT(TRANSACTION, s.transaction == 23);
		EXPECT(PHYS_ADDR, s.phys_addr == 24);
		EXPECT(CGROUP, s.cgroup == 25);
		EXPECT(DATA_PAGE_SIZE, s.data_page_size == 26);
		EXPECT(CODE_PAGE_SIZE, s.code_page_size == 27);
		EXPECT(AUX, s.aux.left == 8);

		/* Without its counters, a sample with branches is a word shorter and still whole.
		 */
		record.len -= 8;
		record_end(&record, 0, nullptr);
		assert_true(fields & PERF_SAMPLE_BRANCH_STACK ||
			    !sample_decode(&s, (const uint8_t *)record.at));
	}
}

static void add_compressed(struct text *out, uint32_t type, const char *bytes, size_t size)
{
	size_t start = record_begin(out, type, 0);
	if (type == RECORD_COMPRESSED2)
		put_u64(out, size);
	text_add(out, bytes, size);
	if (type == RECORD_COMPRESSED2)
		record_end(out, start, nullptr);
	else
		record_end_unpadded(out, start);
}

static void add_plain_samples(struct text *out, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t start = record_begin(out, PERF_RECORD_SAMPLE, 0);
		put_u64(out, i * i);
		record_end(out, start, nullptr);
	}
}

static void compress_text(const struct text *plain, struct text *packed)
{
	vec_resize(packed, ZSTD_compressBound(plain->len));
	packed->len = ZSTD_compress(packed->at, packed->len, plain->at, plain->len, 1);
}

static const struct perf_event_attr plain_attr = { .size = 64, .sample_type = PERF_SAMPLE_IP };

static void a_zstd_stream_may_be_split_anywhere(void **state)
{
	enum {
		SAMPLES = 50000
	};
	AUTO_TEXT struct text plain = {}, packed = {};
	uint64_t seed = 2;

	add_plain_samples(&plain, SAMPLES);
	compress_text(&plain, &packed);
	for (int round = 0; round < 6; round++) {
		AUTO_TEXT struct text bytes = {};
		begin_pipe(&bytes, &plain_attr);
		for (size_t at = 0, size; at < packed.len; at += size) {
			size = 1 + next_random(&seed) % (60000 >> 2 * round);
			size = MIN(size, packed.len - at);
			add_compressed(&bytes, round % 2 ? RECORD_COMPRESSED : RECORD_COMPRESSED2,
				       packed.at + at, size);
			record_end(&bytes, record_begin(&bytes, RECORD_FINISHED_ROUND, 0), nullptr);
		}
		AUTO(recording_drop) struct recording *recording = open_bytes(&bytes);
		assert_int_equal(count_samples(recording), SAMPLES);
		assert_null(recording->totals.damage);
		assert_ok(recording_rewind(recording));
		assert_int_equal(count_samples(recording), SAMPLES);
		assert_int_equal(recording->events.len, 1);
	}
}

static void a_stream_that_ends_inside_a_record_is_no_damage(void **state)
{
	AUTO_TEXT struct text plain = {}, packed = {}, bytes = {};

	add_plain_samples(&plain, 100);
	plain.len -= 4;
	compress_text(&plain, &packed);
	begin_pipe(&bytes, &plain_attr);
	add_compressed(&bytes, RECORD_COMPRESSED2, packed.at, packed.len);

	AUTO(recording_drop) struct recording *recording = open_bytes(&bytes);
	assert_int_equal(count_samples(recording), 99);
	assert_null(recording->totals.damage);
	assert_true(recording->totals.unflushed);
}

static void decompression_is_bounded(void **state)
{
	AUTO_TEXT struct text plain = {}, packed = {}, bytes = {};

	for (int i = 0; i < 128; i++) {
		size_t start = record_begin(&plain, PERF_RECORD_SAMPLE, 0);
		text_repeat(&plain, 0, 65520);
		record_end(&plain, start, nullptr);
	}
	compress_text(&plain, &packed);
	begin_pipe(&bytes, &plain_attr);
	for (int i = 0; i < 1000; i++)
		add_compressed(&bytes, RECORD_COMPRESSED, packed.at, packed.len);

	AUTO(recording_drop) struct recording *recording = open_bytes(&bytes);
	assert_in_range(count_samples(recording), 128, 100 * 128);
	assert_non_null(strstr(recording->totals.damage, "the limit"));
}

static void mutate(struct text *bytes, uint64_t *seed)
{
	static const uint64_t extremes[] = { 0,		 1,	     7,		0x7f,	   0xffff,
					     0x7fffffff, UINT32_MAX, INT64_MAX, UINT64_MAX };

	for (uint64_t changes = 1 + next_random(seed) % 8; changes; changes--) {
		/* Headers and features, at the two ends, have the most counts and offsets. */
		size_t range = next_random(seed) % 2 ? bytes->len - 8 : MIN(bytes->len - 8, 600);
		size_t at = next_random(seed) % range;
		at = next_random(seed) % 2 ? at : bytes->len - 8 - at;
		if (next_random(seed) % 2)
			bytes->at[at] ^= 1 << next_random(seed) % 8;
		else
			memcpy(bytes->at + (at & ~3UL),
			       &extremes[next_random(seed) % ARRAY_LEN(extremes)],
			       1 << next_random(seed) % 4);
	}
	if (next_random(seed) % 8 == 0)
		bytes->len = next_random(seed) % bytes->len;
}

/* The sanitizers are the main check here. */
static void mutated_recordings_are_read_or_refused(void **state)
{
	AUTO_FREE char *folder = shared_path("corpus/format");
	AUTO_FREE char *pattern = xasprintf("%s/*.data", folder);
	AUTO(globfree) glob_t files;
	unsigned int accepted = 0, refused = 0;
	uint64_t seed = 3;

	assert_int_equal(glob(pattern, 0, nullptr, &files), 0);
	/* Warnings are expected. A sanitizer writes to the descriptor, and so is still heard. */
	FILE *real_stderr = stderr;
	stderr = fopen("/dev/null", "we");
	for (size_t i = 0; i < files.gl_pathc; i++) {
		AUTO_TEXT struct text original = {}, bytes = {};
		assert_ok(file_read(files.gl_pathv[i], &original));
		for (int round = 0; round < 40 && original.len < 40000; round++) {
			bytes.len = 0;
			text_add(&bytes, original.at, original.len);
			mutate(&bytes, &seed);
			const uint8_t *input = (const uint8_t *)bytes.at;
			bool read = round % 2 ? exercise_reader(input, bytes.len)
					      : exercise_script(input, bytes.len);
			accepted += read;
			refused += !read;
		}
	}
	fclose(stderr);
	stderr = real_stderr;
	assert_true(accepted > 300);
	assert_true(refused > 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_attr_size_is_read),
		cmocka_unit_test(every_sample_field_is_found),
		cmocka_unit_test(a_zstd_stream_may_be_split_anywhere),
		cmocka_unit_test(a_stream_that_ends_inside_a_record_is_no_damage),
		cmocka_unit_test(decompression_is_bounded),
		cmocka_unit_test(mutated_recordings_are_read_or_refused),
	};
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
