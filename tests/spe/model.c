#include "tests/spe/model.h"

#include "util/base/keymap.h"

#define BIT(n) (UINT64_C(1) << (n))
constexpr uint64_t KERNEL_TEXT = 0xffff800080010000;
constexpr uint64_t KERNEL_DATA = 0xffff000012000000;
#define L1_MISS (BIT(2) | BIT(3))
#define L2_MISS (L1_MISS | BIT(19) | BIT(20))

enum {
	DEBITS = 136,
	CREDITS = 144
};

/* The data-source value is the common one, AmpereOne's, and HIP12's. */
static const struct level {
	unsigned int share;
	uint8_t sources[3];
	uint16_t latency;
	uint64_t events;
} levels[] = {
	{ 60, { 0x0, 0x8, 18 }, 4, BIT(2) },
	{ 15, { 0x8, 0x9, 16 }, 12, L1_MISS | BIT(19) },
	{ 5, { 0x8, 0x9, 17 }, 14, L1_MISS | BIT(22) },
	{ 10, { 0xb, 0x3, 2 }, 45, L2_MISS | BIT(8) },
	{ 8, { 0xe, 0x7, 8 }, 260, L2_MISS | BIT(8) | BIT(9) },
	{ 2, { 0xe, 0x7, 9 }, 480, L2_MISS | BIT(8) | BIT(9) | BIT(10) },
}, contended[] = {
	{ 60, { 0x9, 0x0, 1 }, 90, L1_MISS | BIT(19) | BIT(21) | BIT(23) },
	{ 15, { 0xa, 0x0, 3 }, 120, L2_MISS | BIT(8) | BIT(21) | BIT(23) },
	{ 15, { 0xc, 0x0, 4 }, 150, L2_MISS | BIT(8) | BIT(23) },
	{ 10, { 0xd, 0x5, 7 }, 400, L2_MISS | BIT(8) | BIT(9) | BIT(10) | BIT(21) | BIT(23) },
};

static uint64_t below(struct model *model, uint64_t bound)
{
	return (hash_mix(0, hash_mix(0, ++model->seed)) >> 8) % bound;
}

static void add_access(struct model *model, struct made_record *record, const struct level *level,
		       uint64_t midr)
{
	for (uint64_t draw = below(model, 100); draw >= level->share; level++)
		draw -= level->share;
	uint8_t implementer = midr >> 24;
	if (!(record->subclass & 1))
		record->source = level->sources[implementer == 0xc0   ? 1
						: implementer == 0x48 ? 2
								      : 0];
	bool walk = !below(model, 25);
	record->events |= level->events | BIT(4) | (walk ? BIT(5) : 0);
	record->translation = walk ? 30 + below(model, 40) : 1;
	record->total += level->latency + record->translation + below(model, level->latency);
	record->physical = (record->virtual & 0xffffffff) + (UINT64_C(8) << 36);
}

static void add_branch(struct model *model, struct made_record *record)
{
	bool not_taken = record->subclass & 1 && below(model, 2);
	record->events |= (not_taken ? BIT(6) : 0) | (below(model, 10) ? 0 : BIT(7));
	record->target = not_taken ? record->pc + 4 : record->pc - 4 * below(model, 8);
	record->previous_target = record->pc - 8;
}

static void add_vector(struct model *model, struct made_record *record)
{
	if (record->class == 0 && record->subclass & 0x80) {
		unsigned int code = __builtin_ctzll(model->tile_bits / 128);
		record->subclass |= (code & 0xe) << 3 | (code & 1) << 2;
		return;
	}
	record->subclass |= __builtin_ctzll(model->vector_bits / 32) << 4;
	uint64_t draw = below(model, 10);
	if (record->subclass & 4 && draw < 3)
		record->events |= BIT(17) | (draw ? 0 : BIT(18));
}

struct made_record model_next(struct model *model, unsigned int thread, uint64_t midr)
{
	const struct program *program = model->program;
	bool alone = model->sharing == SHARING_NONE;
	bool on_ledger = program->ledger && !below(model, 5) && !(alone && thread);
	bool credits = alone ? below(model, 2) : model->sharing == SHARING_FALSE && thread % 2;
	/* A draw below a draw makes some code hot. */
	size_t count = program->insns.len, pick = below(model, below(model, count) + 1);
	const struct program_insn *insn = !on_ledger ? &program->insns.at[count - 1 - pick]
					  : credits  ? &program->credit
						     : &program->debit;
	bool kernel = !on_ledger && !insn->scalable && !below(model, 40);
	struct made_record record = {
		.pc = kernel ? KERNEL_TEXT + 4 * below(model, 64) : insn->address,
		.class = insn->class,
		.subclass = insn->subclass,
		.events = BIT(1) | (insn->streaming && !kernel ? BIT(24) : 0),
		.source = MADE_ABSENT,
		.issue = 1 + below(model, 20),
	};
	record.total = record.issue + 1;
	if (insn->scalable)
		add_vector(model, &record);
	if (on_ledger) {
		record.virtual = program->ledger + (credits ? CREDITS : DEBITS);
		add_access(model, &record, alone ? levels : contended, midr);
	} else if (record.class == 1) {
		record.virtual = (kernel ? KERNEL_DATA : MODEL_HEAP) +
				 ((uint64_t)(thread + 1) << 22) + 8 * below(model, 1 << 17);
		add_access(model, &record, levels, midr);
	} else if (record.class == 2) {
		add_branch(model, &record);
	}
	return record;
}
