#include "arch/arm64/spe/source.h"

#include <linux/perf_event.h>

#define S PERF_MEM_S
#define LEVEL(name, number) (S(LVL, name) | S(LVLNUM, number))
#define HIT(name, number) (LEVEL(name, number) | S(LVL, HIT))
#define MISS(name, number) (LEVEL(name, number) | S(LVL, MISS))
#define PEER S(SNOOPX, PEER)
#define REMOTE S(REMOTE, REMOTE)
constexpr uint64_t SNOOP_FIELD = UINT64_C(0x1f) << PERF_MEM_SNOOP_SHIFT;

#define FROM_L1 (HIT(L1, L1) | S(SNOOP, NONE))
#define FROM_L2 (HIT(L2, L2) | S(SNOOP, NONE))
#define FROM_PEER_CORE (HIT(L2, L2) | PEER)
#define FROM_CLUSTER (HIT(L3, L3) | PEER)
#define FROM_SYSTEM_CACHE (HIT(L3, L3) | S(SNOOP, HIT))
#define FROM_OTHER_CHIP (LEVEL(NA, NA) | PEER | REMOTE)
#define FROM_DRAM (HIT(LOC_RAM, RAM) | S(SNOOP, NONE))

static const uint64_t common_sources[] = {
	[0x0] = FROM_L1,	 [0x8] = FROM_L2,	    [0x9] = FROM_PEER_CORE,
	[0xa] = FROM_CLUSTER,	 [0xb] = FROM_SYSTEM_CACHE, [0xc] = FROM_CLUSTER,
	[0xd] = FROM_OTHER_CHIP, [0xe] = FROM_DRAM,
};

static const uint64_t ampere_sources[] = {
	[0x0] = FROM_PEER_CORE, [0x3] = FROM_SYSTEM_CACHE, [0x5] = FROM_OTHER_CHIP,
	[0x7] = FROM_DRAM,	[0x8] = FROM_L1,	   [0x9] = FROM_L2,
};

static const uint64_t hisilicon_sources[] = {
	[0] = FROM_PEER_CORE,
	[1] = FROM_PEER_CORE | S(SNOOP, HITM),
	[2] = FROM_SYSTEM_CACHE,
	[3] = HIT(L3, L3) | S(SNOOP, HITM),
	[4] = HIT(REM_CCE1, L3) | PEER,
	[5] = HIT(REM_CCE1, L3) | PEER | S(SNOOP, HITM),
	[6] = LEVEL(REM_CCE2, ANY_CACHE) | PEER | REMOTE,
	[7] = LEVEL(REM_CCE2, ANY_CACHE) | PEER | REMOTE | S(SNOOP, HITM),
	[8] = FROM_DRAM,
	[9] = HIT(REM_RAM1, RAM) | REMOTE,
	[13] = HIT(IO, IO) | S(SNOOP, NONE),
	[16] = FROM_L2,
	[17] = HIT(L2, L2) | S(SNOOP, HITM),
	[18] = FROM_L1,
};

#define SOURCES(table) { table, ARRAY_LEN(table) }

struct spe_model spe_model_of(uint64_t midr, uint64_t event_filter)
{
	struct spe_model model = {};
	/* The implementer above the part number, in any revision. */
	switch ((midr >> 24 & 0xff) << 12 | (midr >> 4 & 0xfff)) {
	case 0x41d0c: /* Neoverse N1 */
	case 0x41d49: /* Neoverse N2 */
	case 0x41d40: /* Neoverse V1 */
	case 0x41d4f: /* Neoverse V2 */
	case 0x41d84: /* Neoverse V3 */
	case 0x41d83: /* Neoverse V3AE */
	case 0x41d4b: /* Cortex-A78C */
	case 0x41d4d: /* Cortex-A715 */
	case 0x41d81: /* Cortex-A720 */
	case 0x41d89: /* Cortex-A720AE */
	case 0x41d87: /* Cortex-A725 */
	case 0x41d44: /* Cortex-X1 */
	case 0x41d4c: /* Cortex-X1C */
	case 0x41d4e: /* Cortex-X3 */
	case 0x41d82: /* Cortex-X4 */
	case 0x41d85: /* Cortex-X925 */
	case 0x4e010: /* NVIDIA Olympus */
		model = (struct spe_model)SOURCES(common_sources);
		break;
	case 0xc0ac4: /* AmpereOne */
		model = (struct spe_model)SOURCES(ampere_sources);
		break;
	case 0x48d06: /* HiSilicon HIP12 */
		model = (struct spe_model)SOURCES(hisilicon_sources);
		break;
	default:
		break;
	}
	model.reports_snoops = event_filter >> OP_SNOOPED & 1;
	return model;
}

static bool hit(const struct operation *op, enum operation_event access, enum operation_event miss)
{
	return operation_had(op, access) && !operation_had(op, miss);
}

/* The innermost hit, else the outermost miss. */
static uint64_t load_level(const struct operation *op)
{
	if (hit(op, OP_L1D_ACCESS, OP_L1D_MISS))
		return HIT(L1, L1);
	if (operation_had(op, OP_RECENTLY_FETCHED))
		return HIT(LFB, LFB);
	if (hit(op, OP_L2D_ACCESS, OP_L2D_MISS))
		return HIT(L2, L2);
	if (hit(op, OP_LLC_ACCESS, OP_LLC_MISS))
		return HIT(L3, L3);
	if (operation_had(op, OP_LLC_MISS))
		return MISS(L3, L3);
	if (operation_had(op, OP_L2D_MISS))
		return MISS(L2, L2);
	return operation_had(op, OP_L1D_MISS) ? MISS(L1, L1) : LEVEL(NA, NA);
}

/* The outermost level that it reached. */
static uint64_t store_level(const struct operation *op)
{
	static const struct {
		enum operation_event access, miss;
		uint64_t level;
	} levels[] = {
		{ OP_LLC_ACCESS, OP_LLC_MISS, LEVEL(L3, L3) },
		{ OP_L2D_ACCESS, OP_L2D_MISS, LEVEL(L2, L2) },
		{ OP_L1D_ACCESS, OP_L1D_MISS, LEVEL(L1, L1) },
	};
	for (size_t i = 0; i < ARRAY_LEN(levels); i++) {
		if (operation_had(op, levels[i].miss))
			return levels[i].level | S(LVL, MISS);
		if (operation_had(op, levels[i].access))
			return levels[i].level | S(LVL, HIT);
	}
	return LEVEL(NA, NA);
}

static uint64_t level_of(const struct spe_model *model, const struct spe_record *record,
			 const struct operation *op)
{
	/* These CPUs do not say where a store ended up. */
	if (op->class == OPERATION_STORE)
		return model->sources ? LEVEL(NA, NA) | S(SNOOP, NA) : store_level(op);
	uint64_t value = record->payloads[SPE_SOURCE];
	if (spe_has(record, SPE_SOURCE) && value < model->source_count && model->sources[value])
		return model->sources[value];
	return load_level(op);
}

static uint64_t snoop_of(const struct spe_model *model, const struct operation *op)
{
	if (operation_had(op, OP_SNOOPED))
		return operation_had(op, OP_MODIFIED) ? S(SNOOP, HITM) : S(SNOOP, HIT);
	return model->reports_snoops && op->known_events ? S(SNOOP, NONE) : S(SNOOP, NA);
}

uint64_t spe_data_source(const struct spe_model *model, const struct spe_record *record,
			 const struct operation *op)
{
	if (!operation_is_access(op))
		return S(OP, NA) | LEVEL(NA, NA) | S(SNOOP, NA) | S(LOCK, NA) | S(TLB, NA);
	uint64_t source = op->class == OPERATION_STORE ? S(OP, STORE) : S(OP, LOAD);
	source |= level_of(model, record, op);
	if (!(source & SNOOP_FIELD))
		source |= snoop_of(model, op);
	if (operation_had(op, OP_REMOTE))
		source |= REMOTE;
	if (operation_had(op, OP_TLB_WALK))
		return source | S(TLB, WK) | S(TLB, MISS);
	return operation_had(op, OP_TLB_ACCESS) ? source | S(TLB, WK) | S(TLB, HIT) : source;
}
