/* Sort keys for what hardware says about a memory access: where it was served, and how slowly. */
#include "util/analysis/sort_key.h"
#include "util/data/data_src.h"
#include "util/profile/access.h"

enum address_source profile_address_source(const struct profile *profile)
{
	enum address_source best = ADDRESSES_NONE;
	vec_for_each(event, &profile->recording->events) {
		enum address_source source = event_address_source(profile, *event);
		best = MAX(best, source);
	}
	return best;
}

static void describe_timer(const struct key_context *context, const struct keymap *values,
			   const uint64_t *periods, struct text *lines)
{
	if (profile_address_source(context->profile) != ADDRESSES_HARDWARE)
		text_puts(lines,
			  "Not measured: cache levels, snoops and latencies need SPE, PEBS or IBS; "
			  "sort by op, object, sym or typeoff\n");
}

static void take_source(const struct key_context *context, struct scanner *scanner,
			const struct sample *sample, uint64_t *value)
{
	*value = sample->data_src;
}

static const struct facet facet_source = { 1, take_source, .describe_gaps = describe_timer };

/* Different encodings can read the same, so values are grouped by their text. */
static void group_by_text(void (*add)(struct text *text, uint64_t value),
			  const struct keymap *values, uint64_t *groups)
{
	AUTO(strtab_release) struct strtab texts = {};
	for (uint32_t id = 0; id < values->len; id++) {
		AUTO_TEXT struct text text = {};
		add(&text, *keymap_key(values, id));
		groups[id] = strtab_add(&texts, text_string(&text));
	}
}

#define DEFINE_SOURCE_KEY(name)                                                                    \
	static void group_##name(const struct key_context *context, const struct keymap *values,   \
				 uint64_t *groups)                                                 \
	{                                                                                          \
		group_by_text(add_##name, values, groups);                                         \
	}                                                                                          \
	static void print_##name(const struct key_context *context, const uint64_t *value,         \
				 struct text *text)                                                \
	{                                                                                          \
		add_##name(text, *value);                                                          \
	}

#define DEFINE_PART(name, part)                                                                    \
	static void add_##name(struct text *text, uint64_t value)                                  \
	{                                                                                          \
		text_add_data_src_part(text, value, part);                                         \
	}                                                                                          \
	DEFINE_SOURCE_KEY(name)

DEFINE_PART(level, DATA_SRC_LEVEL)
DEFINE_PART(snoop, DATA_SRC_SNOOP)
DEFINE_PART(tlb, DATA_SRC_TLB)
DEFINE_PART(lock, DATA_SRC_LOCK)
DEFINE_PART(blocked, DATA_SRC_BLOCKED)

/* Neoverse says of a load from another chip only that it is remote, which perf shows as N/A. */
static void add_server(struct text *text, uint64_t value)
{
	AUTO_TEXT struct text level = {};
	add_level(&level, value);
	bool only_remote = data_src_decode(value).remote && !strcmp(text_string(&level), "N/A");
	text_puts(text, only_remote ? "Remote" : text_string(&level));
}

DEFINE_SOURCE_KEY(server)

DEFINE_FACET(weight, sample->weight);
DEFINE_FACET(insn_latency, sample->insn_latency);
DEFINE_FACET(retire_latency, sample->retire_latency);
DEFINE_FACET(data_page, sample->data_page_size);
DEFINE_FACET(code_page, sample->code_page_size);

static void take_physical(const struct key_context *context, struct scanner *scanner,
			  const struct sample *sample, uint64_t *value)
{
	*value = sample->phys_addr;
}

static void describe_physical(const struct key_context *context, const struct keymap *values,
			      const uint64_t *periods, struct text *lines)
{
	if (values->len == 1 && !*keymap_key(values, 0))
		text_puts(lines, "Not measured: physical addresses need --phys-data, and a source "
				 "other than the timer\n");
}

static const struct facet facet_physical = { 1, take_physical, .describe_gaps = describe_physical };

static void print_number(const struct key_context *context, const uint64_t *value,
			 struct text *text)
{
	text_add_decimal(text, *value, 0);
}

static void print_physical(const struct key_context *context, const uint64_t *value,
			   struct text *text)
{
	text_puts(text, "[.] ");
	text_add_address(text, *value);
}

static void print_page_size(const struct key_context *context, const uint64_t *value,
			    struct text *text)
{
	unsigned int unit = *value ? MIN(__builtin_ctzll(*value) / 10, 3) : 0;
	if (*value)
		text_add_decimal(text, *value >> 10 * unit, 0);
	text_puts(text, *value ? (const char *[]){ "B", "K", "M", "G" }[unit] : "N/A");
}

const struct sort_key memory_keys[] = {
	{ "mem", nullptr, "Memory access", &facet_source, group_level, print_level },
	{ "mem_level", nullptr, "Memory access", &facet_source, group_server, print_server },
	{ "snoop", nullptr, "Snoop", &facet_source, group_snoop, print_snoop },
	{ "tlb", nullptr, "TLB access", &facet_source, group_tlb, print_tlb },
	{ "locked", nullptr, "Locked", &facet_source, group_lock, print_lock },
	{ "blocked", nullptr, "Blocked", &facet_source, group_blocked, print_blocked },
	{ "local_weight", nullptr, "Local Weight", &facet_weight, nullptr, print_number },
	{ "weight", nullptr, "Weight", &facet_weight, nullptr, print_number, .min_width = 12,
	  .summed = true },
	{ "local_ins_lat", nullptr, "Local INSTR Latency", &facet_insn_latency, nullptr,
	  print_number },
	{ "ins_lat", nullptr, "INSTR Latency", &facet_insn_latency, nullptr, print_number,
	  .summed = true },
	{ "local_retire_lat", "local_p_stage_cyc", "Local Retire Latency", &facet_retire_latency,
	  nullptr, print_number },
	{ "retire_lat", "p_stage_cyc", "Retire Latency", &facet_retire_latency, nullptr,
	  print_number, .summed = true },
	{ "phys_daddr", nullptr, "Data Physical Address", &facet_physical, nullptr, print_physical,
	  .name_at = MODE_TAG_LENGTH },
	{ "data_page_size", nullptr, "Data Page Size", &facet_data_page, nullptr, print_page_size },
	{ "code_page_size", nullptr, "Code Page Size", &facet_code_page, nullptr, print_page_size },
	{},
};
