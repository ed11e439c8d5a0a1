#include "util/data/data_src.h"

/* Appends the names of the bits that are set, and says whether there was one. */
static bool add_alternatives(struct text *text, unsigned int bits, const char *const *names,
			     size_t count)
{
	size_t before = text->len;
	for (size_t bit = 0; bit < count; bit++)
		if (bits >> bit & 1 && names[bit])
			text_printf(text, "%s%s", text->len > before ? " or " : "", names[bit]);
	return text->len > before;
}

static void add_op(struct text *text, struct data_src source)
{
	static const char *const names[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC" };
	text_puts(text, source.op ? names[__builtin_ctz(source.op)] : "No");
}

static void add_numbered_level(struct text *text, struct data_src source)
{
	static const char *const distances[8] = {
		[PERF_MEM_HOPS_0] = "core, same node ",
		[PERF_MEM_HOPS_1] = "node, same socket ",
		[PERF_MEM_HOPS_2] = "socket, same board ",
		[PERF_MEM_HOPS_3] = "board ",
	};
	static const char *const names[16] = {
		[PERF_MEM_LVLNUM_L1] = "L1",
		[PERF_MEM_LVLNUM_L2] = "L2",
		[PERF_MEM_LVLNUM_L3] = "L3",
		[PERF_MEM_LVLNUM_L4] = "L4",
		[DATA_SRC_LEVEL_L2_MHB] = "L2 MHB",
		[DATA_SRC_LEVEL_SIDE_CACHE] = "Memory-side Cache",
		[DATA_SRC_LEVEL_UNCACHED] = "Uncached",
		[PERF_MEM_LVLNUM_CXL] = "CXL",
		[PERF_MEM_LVLNUM_IO] = "I/O",
		[PERF_MEM_LVLNUM_ANY_CACHE] = "Any cache",
		[PERF_MEM_LVLNUM_LFB] = "LFB/MAB",
		[PERF_MEM_LVLNUM_RAM] = "RAM",
		[PERF_MEM_LVLNUM_PMEM] = "PMEM",
	};
	text_printf(text, "%s%s", source.remote ? "Remote " : "", distances[source.hops] ?: "");
	if (names[source.level_number])
		text_puts(text, names[source.level_number]);
	else
		text_printf(text, "Unknown level %u", source.level_number);
}

static void add_level(struct text *text, struct data_src source)
{
	static const char *const names[] = {
		[3] = "L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
	};
	if (source.level_number && source.level_number != PERF_MEM_LVLNUM_NA) {
		add_numbered_level(text, source);
	} else if (!add_alternatives(text, source.levels, names, ARRAY_LEN(names))) {
		text_puts(text, "N/A");
		return;
	}
	text_puts(text, source.levels & PERF_MEM_LVL_HIT    ? " hit"
			: source.levels & PERF_MEM_LVL_MISS ? " miss"
							    : " ");
}

static void add_snoop(struct text *text, struct data_src source)
{
	static const char *const names[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer" };
	if (!add_alternatives(text, source.snoop | source.snoopx << 5, names, ARRAY_LEN(names)))
		text_puts(text, "N/A");
}

static void add_tlb(struct text *text, struct data_src source)
{
	static const char *const names[] = { "N/A", [3] = "L1", "L2", "Walker", "Fault" };
	if (!add_alternatives(text, source.tlb, names, ARRAY_LEN(names)))
		text_puts(text, "N/A");
	if (source.tlb & PERF_MEM_TLB_HIT)
		text_puts(text, " hit");
	if (source.tlb & PERF_MEM_TLB_MISS)
		text_puts(text, " miss");
}

static void add_lock(struct text *text, struct data_src source)
{
	text_puts(text, source.lock & PERF_MEM_LOCK_NA ? "N/A" : source.lock ? "Yes" : "No");
}

static void add_blocked(struct text *text, struct data_src source)
{
	static const char *const names[] = { " N/A", " Data", " Addr", " Data Addr" };
	text_puts(text, names[source.blocked & PERF_MEM_BLK_NA ? 0 : source.blocked >> 1]);
}

static const struct {
	const char *label;
	void (*add)(struct text *text, struct data_src source);
} parts[DATA_SRC_PARTS] = {
	[DATA_SRC_OP] = { "OP", add_op },	 [DATA_SRC_LEVEL] = { "LVL", add_level },
	[DATA_SRC_SNOOP] = { "SNP", add_snoop }, [DATA_SRC_TLB] = { "TLB", add_tlb },
	[DATA_SRC_LOCK] = { "LCK", add_lock },	 [DATA_SRC_BLOCKED] = { "BLK", add_blocked },
};

void text_add_data_src_part(struct text *text, uint64_t value, enum data_src_part part)
{
	parts[part].add(text, data_src_decode(value));
}

void text_add_data_src(struct text *text, uint64_t value)
{
	for (enum data_src_part part = 0; part < DATA_SRC_PARTS; part++) {
		text_printf(text, "|%s ", parts[part].label);
		text_add_data_src_part(text, value, part);
	}
}
