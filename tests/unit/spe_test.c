/* The SPE decoder, on the corpus and on records from an encoder that shares no code with it. */
#include <linux/perf_event.h>

#include "arch/arm64/spe/dump.h"
#include "arch/arm64/spe/info.h"
#include "arch/arm64/spe/source.h"
#include "tests/spe/encode.h"
#include "tests/unit/unit.h"
#include "util/base/file.h"
#include "util/data/aux_records.h"
#include "util/profile/spe/where.h"

#define BYTES(...)                                                                                 \
	cursor_over((const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }))
#define PC 0xb0, 0x00, 0x10, 0, 0, 0, 0, 0, 0x80
#define END 0x01
#define S PERF_MEM_S

enum {
	NEOVERSE_N1 = 0x413fd0c1,
	HIP12 = 0x480fd060,
	UNLISTED = 0x410fd8e0
};
#define AMPERE_ONE 0xc00fac40

static void read_corpus(const char *name, const char *suffix, struct text *ret)
{
	AUTO_FREE char *relative = xasprintf("corpus/spe/%s.%s", name, suffix);
	AUTO_FREE char *path = shared_path(relative);
	assert_ok(file_read(path, ret));
}

static void drop_spaces(struct text *text)
{
	size_t kept = 0;
	vec_for_each(c, text)
		if (*c != ' ' && *c != '.')
			text->at[kept++] = *c;
	text->len = kept;
}

static void corpus_dumps_as_perf_does(void **state)
{
	const char *const names[] = { "arm-load-pa-datasrc", "hiperf-4rec", "quipper-el2-context",
				      "wperf-branch-end", "wperf-branch-ts" };
	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		AUTO_TEXT struct text trace = {}, expected = {}, dump = {};
		read_corpus(names[i], "spe", &trace);
		read_corpus(names[i], "txt", &expected);
		assert_true(spe_is_raw_buffer((const uint8_t *)trace.at, trace.len));
		vec_resize(&trace, roundup(trace.len, 8)); /* as in a perf.data */
		spe_dump(&dump, (const uint8_t *)trace.at, trace.len);
		drop_spaces(&dump);
		drop_spaces(&expected);
		assert_string_equal(strstr(text_string(&dump), "00000000:"),
				    text_string(&expected));
	}
}

static struct spe_record only_record(struct cursor bytes)
{
	struct spe_decoder decoder = { bytes.at, bytes.left };
	struct spe_record record = {}, none = {};
	assert_true(spe_decoder_next(&decoder, &record));
	assert_false(spe_decoder_next(&decoder, &none));
	assert_int_equal(decoder.damaged, 0);
	return record;
}

static struct operation operation_of(struct cursor bytes)
{
	AUTO_FREE struct spe_subclasses *subclasses = xmalloc(sizeof(*subclasses));
	spe_subclasses_init(subclasses);
	struct spe_record record = only_record(bytes);
	struct operation op;
	spe_record_operation(&record, subclasses, &op);
	return op;
}

static void corpus_record_has_its_fields(void **state)
{
	AUTO_TEXT struct text trace = {};
	read_corpus("quipper-el2-context", "spe", &trace);
	struct spe_record record = only_record(cursor_over(trace.at, 64));
	assert_int_equal(spe_code_address(spe_get(&record, SPE_PC)), 0xffffba66eda1c2d0);
	assert_int_equal(spe_data_address(spe_get(&record, SPE_VIRTUAL)), 0xffff0e3703096b28);
	assert_int_equal(spe_get(&record, SPE_CONTEXT), 0x5f80);
	assert_int_equal(spe_get(&record, SPE_TIMESTAMP), 44731163950);
	struct operation op = operation_of(cursor_over(trace.at, 64));
	assert_int_equal(op.class, OPERATION_LOAD);
	assert_memory_equal(op.latency, ((uint16_t[]){ 12, 4, 1 }), sizeof(op.latency));
}

static void pointer_tags_are_dropped(void **state)
{
	assert_int_equal(spe_data_address(0x0b00ffff12345678), 0xffff12345678);
	assert_int_equal(spe_data_address(0x00ffffe5aead80b0), 0xffffffe5aead80b0);
}

static void rare_packets_are_read_or_skipped(void **state)
{
	struct spe_record record =
		only_record(BYTES(0x22, 0x00, 0xee, 0xee, 0xee, 0xee, 0xee, 0xee, /* align to 8 */
				  0x20, 0x98, 7, 0, /* total latency, in the long form */
				  0x21, 0x98, 9, 0, /* counter 8 */
				  0x9c, 9, 0,	    /* the alternate clock */
				  0xb6, 1, 1, 1, 1, 1, 1, 1, 1, /* a vendor's address */
				  0x72, 2, 0, 0, 0, 0, 0, 0, 0x80, PC, END));
	assert_int_equal(record.present, 1 << SPE_PC | 1 << SPE_LATENCIES | 1 << SPE_EVENTS);
	assert_int_equal(spe_get(&record, SPE_LATENCIES), 7);
	assert_int_equal(spe_get(&record, SPE_EVENTS), 0x8000000000000002);
}

static void operations_have_their_kind_length_and_predicate(void **state)
{
	static const struct {
		uint8_t header, payload;
		uint32_t events, size_bound;
		const char *text;
	} cases[] = {
		{ 0x48, 0x3c, 0, 0, "other|SVE 256|SVE full" },
		{ 0x48, 0x3e, 1 << 17, 0, "other float|SVE 256|SVE partial" },
		{ 0x48, 0x3c, 3 << 17, 0, "other|SVE 256|SVE empty" },
		{ 0x48, 0x08, 1 << 24, 0, "other|SVE 32|SVE" },
		{ 0x48, 0x78, 0, 0, "other|SVE >2048|SVE" },
		{ 0x48, 0x9e, 0, 0, "other float|SME 1024|SME" },
		{ 0x48, 0xdc, 0, 0, "other|SME 262144|SME" },
		{ 0x48, 0xfc, 0, 0, "other|SME >262144|SME" },
		{ 0x48, 0x06, 0, 0, "other float|-|ASE" },
		{ 0x48, 0x14, 0, 0, "other|-|-" },
		{ 0x49, 0x3c, 0, 32, "load|SVE 256|SVE full" },
		{ 0x49, 0x4d, 1 << 24, 64, "store|SME 512|SME full" },
		{ 0x49, 0xc9, 0, 0, "store scattered|SVE 512|SVE" },
		{ 0x49, 0x78, 0, 0, "load|SVE >2048|SVE" },
		{ 0x49, 0x16, 0, 0, "load atomic ordered|-|-" },
		{ 0x49, 0x25, 0, 0, "store set|-|-" },
		{ 0x49, 0x04, 0, 0, "load simd-fp|-|-" },
		{ 0x4a, 0x12, 0, 0, "branch indirect return|-|-" },
		{ 0x4b, 0x00, 0, 0, "-|-|-" },
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct operation op =
			operation_of(BYTES(PC, cases[i].header, cases[i].payload, 0x62, 0, 0,
					   cases[i].events >> 16, cases[i].events >> 24, END));
		AUTO_TEXT struct text text = {};
		text_add_operation(&text, op.class, op.traits);
		text_putc(&text, '|');
		text_add_vector_length(&text, op.vector);
		text_putc(&text, '|');
		text_add_simd(&text, op.vector);
		assert_string_equal(text_string(&text), cases[i].text);
		assert_int_equal(operation_size_bound(&op), cases[i].size_bound);
	}
	assert_int_equal(operation_of(BYTES(PC, 0x48, 0x3c, END)).vector.predicate,
			 PREDICATE_UNKNOWN);
}

static uint64_t source_of(uint64_t midr, struct cursor bytes)
{
	struct spe_model model = spe_model_of(midr, 0);
	struct spe_record record = only_record(bytes);
	struct operation op = operation_of(bytes);
	return spe_data_source(&model, &record, &op);
}

static void a_missing_packet_is_not_a_hit(void **state)
{
	const uint64_t unknown = S(OP, LOAD) | S(LVL, NA) | S(LVLNUM, NA) | S(SNOOP, NA);
	const uint64_t l1_miss =
		S(OP, LOAD) | S(LVL, L1) | S(LVL, MISS) | S(LVLNUM, L1) | S(SNOOP, NA);
	const uint64_t midrs[] = { NEOVERSE_N1, AMPERE_ONE, HIP12, UNLISTED };
	for (size_t i = 0; i < ARRAY_LEN(midrs); i++) {
		assert_int_equal(source_of(midrs[i], BYTES(PC, 0x49, 0, END)), unknown);
		assert_int_equal(source_of(midrs[i], BYTES(PC, 0x49, 0, 0x53, 0xff, 0xff, END)),
				 unknown);
		assert_int_equal(source_of(midrs[i], BYTES(PC, 0x49, 0, 0x42, 0x0c, END)), l1_miss);
	}
	assert_true(source_of(NEOVERSE_N1, BYTES(PC, 0x49, 0, 0x43, 0, END)) & S(LVL, L1));
	assert_true(source_of(AMPERE_ONE, BYTES(PC, 0x49, 0, 0x43, 0, END)) & S(SNOOPX, PEER));
	assert_int_equal(source_of(UNLISTED, BYTES(PC, 0x49, 0, 0x43, 0, END)), unknown);
}

enum {
	RECORDS = 5,
	RECORD_BYTES = 64
};

static void random_trace(uint64_t *seed, struct made_record *made, uint8_t *trace)
{
	for (size_t i = 0; i < RECORDS; i++) {
		uint64_t bits = next_random(seed);
		made[i] = (struct made_record){
			.pc = (next_random(seed) >> 16 | 4) & ~3ULL,
			.virtual = next_random(seed) >> 16,
			.ticks = bits & 1 ? next_random(seed) : 0,
			.events = bits >> 48,
			.context = (uint16_t)bits,
			.source = MADE_ABSENT,
			.class = 1,
			.total = bits >> 20,
		};
		uint8_t bytes[MADE_RECORD_MOST];
		assert_int_equal(made_record_encode(&made[i], RECORD_BYTES, bytes), RECORD_BYTES);
		memcpy(trace + i * RECORD_BYTES, bytes, RECORD_BYTES);
	}
}

/* The trace must give exactly the first `count` records, without number `lost`. */
static void expect_records(struct spe_decoder decoder, const struct made_record *made, size_t count,
			   size_t lost)
{
	struct spe_record record = {};
	for (size_t i = 0; i < count; i++) {
		if (i == lost)
			continue;
		assert_true(spe_decoder_next(&decoder, &record));
		assert_int_equal(spe_code_address(spe_get(&record, SPE_PC)), made[i].pc);
		assert_int_equal(spe_get(&record, SPE_VIRTUAL), made[i].virtual);
		assert_int_equal(spe_get(&record, SPE_TIMESTAMP), made[i].ticks);
		assert_int_equal(spe_get(&record, SPE_LATENCIES), made[i].total);
	}
	assert_false(spe_decoder_next(&decoder, &record));
	assert_int_equal(decoder.damaged, 1);
}

static void a_bad_header_costs_one_record(void **state)
{
	uint64_t seed = 1;
	for (int round = 0; round < 300; round++) {
		struct made_record made[RECORDS];
		uint8_t trace[RECORDS * RECORD_BYTES];
		random_trace(&seed, made, trace);
		size_t victim = round % RECORDS;
		const size_t headers[] = { 0,  9,  14,
					   16, 19, 22,
					   25, 34, made[victim].ticks ? 55 : 63 };
		for (size_t i = 0; i < ARRAY_LEN(headers); i++) {
			AUTO_FREE uint8_t *spoilt = xmemdup(trace, sizeof(trace));
			spoilt[victim * RECORD_BYTES + headers[i]] = 0xff;
			expect_records((struct spe_decoder){ spoilt, sizeof(trace) }, made, RECORDS,
				       victim);
		}
	}
}

static void a_cut_costs_one_record(void **state)
{
	uint64_t seed = 2;
	for (size_t round = 0; round < 1000; round++) {
		struct made_record made[RECORDS];
		uint8_t trace[RECORDS * RECORD_BYTES];
		random_trace(&seed, made, trace);
		size_t size = 2 * RECORD_BYTES + 1 + round % (RECORD_BYTES - 1);
		AUTO_FREE uint8_t *cut = xmemdup(trace, size);
		expect_records((struct spe_decoder){ cut, size }, made, 3, 2);
	}
}

static void other_data_is_not_a_raw_buffer(void **state)
{
	uint64_t seed = 3, words[64];
	for (size_t round = 0; round < 20000; round++) {
		for (size_t i = 0; i < ARRAY_LEN(words); i++)
			words[i] = next_random(&seed);
		assert_false(spe_is_raw_buffer((const uint8_t *)words, round % sizeof(words)));
	}
	memset(words, 0, sizeof(words));
	assert_false(spe_is_raw_buffer((const uint8_t *)words, sizeof(words)));
	AUTO_TEXT struct text program = {};
	assert_ok(file_read("/proc/self/exe", &program));
	assert_false(spe_is_raw_buffer((const uint8_t *)program.at, program.len));
}

static struct error *decode_words(const uint64_t *words, size_t count, size_t cpus)
{
	AUTO(spe_info_release) struct spe_info info = {};
	TRY(spe_info_decode(cursor_over(words, count * sizeof(*words)), &info));
	assert_int_equal(info.pmu_type, 8);
	assert_int_equal(info.cpus.len, cpus);
	assert_true(!cpus || vec_last(&info.cpus)->midr == HIP12);
	return nullptr;
}

static void metadata_is_version_1_unless_cpus_differ(void **state)
{
	struct spe_cpu cpus[] = { { 0, NEOVERSE_N1, 8 },
				  { 1, NEOVERSE_N1 + 1, 8 },
				  { 2, HIP12, 9 } };
	AUTO_VEC u64_vec same = {}, mixed = {};
	spe_info_encode(&(struct spe_info){ 8, { cpus, 2 } }, &same);
	assert_ok(decode_words(same.at, same.len, 0));
	spe_info_encode(&(struct spe_info){ 8, { cpus, 3 } }, &mixed);
	assert_ok(decode_words(mixed.at, mixed.len, 3));

	assert_ok(decode_words(KEY(2, 4, 8, 1, SPE_CPU_MAGIC, 0, 3, HIP12, 8, 256), 10, 1));
	assert_error(decode_words(mixed.at, mixed.len - 1, 3), "malformed");
	assert_error(decode_words(KEY(2, 4, 8, UINT64_MAX), 4, 0), "malformed");
	assert_error(decode_words(KEY(3, 4, 8, 0), 4, 0), "unknown version 3");
}

static void a_short_counter_wraps(void **state)
{
	struct time_conv_record clock = { .shift = 4,
					  .mult = 40 << 4,
					  .zero = 7,
					  .cycles = 0xfff0,
					  .mask = 0xffff,
					  .is_short = 1 };
	assert_int_equal(time_conv_apply(&clock, 0xfff1), 7 + 40 * 0xfff1);
	assert_int_equal(time_conv_apply(&clock, 0x0003), 7 + 40 * 0x10003);
}

static bool meets(const struct operation *op, const char *conditions)
{
	struct where where;
	assert_ok(where_parse(conditions, &where));
	return where_holds(&where, op);
}

static void conditions_select_operations(void **state)
{
	struct operation miss =
		operation_of(BYTES(PC, 0x49, 0x3c, 0x52, 0x0c, 0x10, 0x98, 100, 0, END));
	assert_true(
		meets(&miss, " Load , l1d-miss,!tlb-miss, bit12,sve,vector, total_lat >= 100,"));
	assert_true(
		meets(&miss, "total_lat=100,total_lat<101,total_lat<=100,total_lat>99,!branch"));
	const char *const unmet[] = { "store",	       "!memory",      "!l1d-miss",
				      "llc-miss",      "sme",	       "total_lat>100",
				      "total_lat<100", "total_lat=99", "issue_lat<5" };
	for (size_t i = 0; i < ARRAY_LEN(unmet); i++)
		assert_false(meets(&miss, unmet[i]));
	assert_false(meets(&(struct operation){}, "!l1d-miss"));

	struct where where;
	assert_error(where_parse("l1d_miss", &where), "did you mean 'l1d-miss'");
	assert_error(where_parse("total_lat>", &where), "number of cycles");
	assert_error(where_parse("lat>3", &where), "total_lat");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(corpus_dumps_as_perf_does),
		cmocka_unit_test(corpus_record_has_its_fields),
		cmocka_unit_test(pointer_tags_are_dropped),
		cmocka_unit_test(rare_packets_are_read_or_skipped),
		cmocka_unit_test(operations_have_their_kind_length_and_predicate),
		cmocka_unit_test(a_missing_packet_is_not_a_hit),
		cmocka_unit_test(a_bad_header_costs_one_record),
		cmocka_unit_test(a_cut_costs_one_record),
		cmocka_unit_test(other_data_is_not_a_raw_buffer),
		cmocka_unit_test(metadata_is_version_1_unless_cpus_differ),
		cmocka_unit_test(a_short_counter_wraps),
		cmocka_unit_test(conditions_select_operations),
	};
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
