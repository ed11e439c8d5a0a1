/*
 * Files from a machine of the other byte order. Each record is turned in place as the walk passes
 * it, so nothing later needs to know. Strings, raw data, stacks and traces stay as they are, and
 * so do the records that metadata.c parses.
 */
#include "util/data/read/reader.h"

/* Turns the next integer, and gives its value. */
static uint64_t turn(struct cursor *c, size_t size)
{
	uint8_t *bytes = (uint8_t *)cursor_take(c, 1, size);
	if (!bytes)
		return 0;
	for (size_t i = 0; i < size / 2; i++) {
		uint8_t byte = bytes[i];
		bytes[i] = bytes[size - 1 - i];
		bytes[size - 1 - i] = byte;
	}
	return size == 8 ? load_u64(bytes) : size == 4 ? load_u32(bytes) : load_u16(bytes);
}

static void turn_words(struct cursor *c, uint64_t count)
{
	for (; count && c->left; count--)
		turn(c, 8);
}

/* A digit is an integer of that size, '.' is four bytes to leave, and '*' is words to the end. */
static void turn_by(struct cursor *c, const char *shape)
{
	for (; *shape; shape++) {
		if (*shape == '.')
			cursor_take(c, 1, 4);
		else if (*shape == '*')
			turn_words(c, UINT64_MAX);
		else
			turn(c, *shape - '0');
	}
}

/* Big-endian compilers fill a word's bit-fields from the top. */
static void turn_bitfields(struct cursor *c, const uint8_t *widths, size_t count)
{
	uint8_t *bytes = (uint8_t *)c->at;
	uint64_t theirs = turn(c, 8), ours = 0;

	if (c->overrun)
		return;
	for (unsigned int bit = 0, field = 0, width; bit < 64; bit += width, field++) {
		width = field < count ? widths[field] : 1;
		ours |= (theirs >> (64 - bit - width) & ((1ULL << width) - 1)) << bit;
	}
	memcpy(bytes, &ours, sizeof(ours));
}

void swap_attr(uint8_t *attr, size_t size)
{
	/* Only precise_ip is wider than a bit. */
	static const uint8_t flags[] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2 };
	struct cursor c = cursor_over(attr, size);

	turn_by(&c, "448888");
	turn_bitfields(&c, flags, ARRAY_LEN(flags));
	turn_by(&c, "44888844842244*");
}

void swap_header(uint8_t *record)
{
	struct cursor c = cursor_over(record, 8);
	turn_by(&c, "422");
}

static void turn_read(struct cursor *c, uint64_t format)
{
	uint64_t count = format & PERF_FORMAT_GROUP ? turn(c, 8) : 1;
	turn_words(c, __builtin_popcountll(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
						     PERF_FORMAT_TOTAL_TIME_RUNNING)));
	turn_words(c, count * (1 +
			       __builtin_popcountll(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST))));
}

static void turn_branches(struct cursor *c, const struct event *event)
{
	static const uint8_t flags[] = { 1, 1, 1, 1, 16, 4, 2, 4, 3 };
	uint64_t count = turn(c, 8);

	turn_words(c, !!(event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX));
	for (uint64_t i = 0; i < count && c->left; i++) {
		turn_words(c, 2);
		turn_bitfields(c, flags, ARRAY_LEN(flags));
	}
	turn_words(c, event->branch_counters ? count : 0);
}

static void turn_regs(struct cursor *c, uint64_t mask)
{
	uint64_t abi = turn(c, 8);

	turn_words(c, abi ? __builtin_popcountll(mask) : 0);
	if (abi & SAMPLE_REGS_SIMD) {
		uint64_t vectors = turn(c, 8), vector_words = turn(c, 8);
		uint64_t predicates = turn(c, 8), predicate_words = turn(c, 8);
		turn_words(c, vectors * vector_words + predicates * predicate_words);
	}
}

static void turn_fields(struct cursor *c, uint64_t fields)
{
	turn_words(c, __builtin_popcountll(fields));
}

/* From TID to CPU, samples and trailers have the same order. */
static void turn_identity(struct cursor *c, uint64_t fields)
{
	if (fields & PERF_SAMPLE_TID)
		turn_by(c, "44");
	turn_fields(c, fields & (PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
				 PERF_SAMPLE_STREAM_ID));
	if (fields & PERF_SAMPLE_CPU)
		turn_by(c, "44");
}

static void turn_sample(struct cursor *c, const struct event *event)
{
	uint64_t fields = event->attr.sample_type;

	turn_fields(c, fields & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP));
	turn_identity(c, fields);
	turn_fields(c, fields & PERF_SAMPLE_PERIOD);
	if (fields & PERF_SAMPLE_READ)
		turn_read(c, event->attr.read_format);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		turn_words(c, turn(c, 8));
	if (fields & PERF_SAMPLE_RAW)
		cursor_take(c, turn(c, 4), 1);
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		turn_branches(c, event);
	if (fields & PERF_SAMPLE_REGS_USER)
		turn_regs(c, event->attr.sample_regs_user);
	if (fields & PERF_SAMPLE_STACK_USER) {
		uint64_t size = turn(c, 8);
		cursor_take(c, size, 1);
		turn_words(c, !!size);
	}
	turn_words(c, !!(fields & PERF_SAMPLE_WEIGHT_TYPE));
	turn_fields(c, fields & (PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION));
	if (fields & PERF_SAMPLE_REGS_INTR)
		turn_regs(c, event->attr.sample_regs_intr);
	turn_fields(c, fields & (PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP |
				 PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE |
				 PERF_SAMPLE_AUX));
}

static const char *shape_of(const uint8_t *record)
{
	static const char *const shapes[RECORD_TYPES] = {
		[PERF_RECORD_MMAP] = "44888",
		[PERF_RECORD_LOST] = "*",
		[PERF_RECORD_COMM] = "44",
		[PERF_RECORD_EXIT] = "44448",
		[PERF_RECORD_THROTTLE] = "*",
		[PERF_RECORD_UNTHROTTLE] = "*",
		[PERF_RECORD_FORK] = "44448",
		[PERF_RECORD_READ] = "44*",
		[PERF_RECORD_MMAP2] = "44888448844",
		[PERF_RECORD_AUX] = "*",
		[PERF_RECORD_ITRACE_START] = "44",
		[PERF_RECORD_LOST_SAMPLES] = "8",
		[PERF_RECORD_SWITCH_CPU_WIDE] = "44",
		[PERF_RECORD_NAMESPACES] = "44*",
		[PERF_RECORD_KSYMBOL] = "8422",
		[PERF_RECORD_BPF_EVENT] = "224",
		[PERF_RECORD_CGROUP] = "8",
		[PERF_RECORD_TEXT_POKE] = "822",
		[PERF_RECORD_AUX_OUTPUT_HW_ID] = "8",
		[RECORD_CALLCHAIN_DEFERRED] = "*",
		[RECORD_HEADER_TRACING_DATA] = "4",
		[RECORD_ID_INDEX] = "*",
		[RECORD_AUXTRACE_INFO] = "44*",
		[RECORD_AUXTRACE] = "8884444",
		[RECORD_AUXTRACE_ERROR] = "44444488",
		[RECORD_STAT_CONFIG] = "*",
		[RECORD_STAT] = "844*",
		[RECORD_STAT_ROUND] = "*",
		[RECORD_TIME_CONV] = "88888",
	};
	uint32_t type = record_type(record);

	if (type == PERF_RECORD_MMAP2 && record_misc(record) & PERF_RECORD_MISC_MMAP_BUILD_ID)
		return "44888......44";
	return type < RECORD_TYPES && shapes[type] ? shapes[type] : "";
}

void swap_body(const struct catalog *catalog, uint8_t *record)
{
	struct cursor body = record_body(record);

	if (record_type(record) == PERF_RECORD_SAMPLE) {
		turn_sample(&body,
			    catalog_sample_event(catalog, record, true) ?: catalog->events.at[0]);
		return;
	}
	if (record_type(record) < RECORD_HEADER_ATTR) {
		const struct perf_event_attr *attr =
			&catalog_trailer_event(catalog, record, true)->attr;
		body.left -= MIN(body.left, record_trailer_size(attr));
		struct cursor trailer =
			cursor_over(body.at + body.left, record_size(record) - 8 - body.left);
		turn_identity(&trailer, attr->sample_type & RECORD_TRAILER_FIELDS);
		turn_fields(&trailer, attr->sample_type & PERF_SAMPLE_IDENTIFIER);
	}
	turn_by(&body, shape_of(record));
}
