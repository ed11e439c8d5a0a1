#include "util/binary/spills.h"

enum {
	MOST_INSNS = 1024, /* a longer function is not searched, as each load would read it all */
};

/* Where the function's first straight run sets the frame pointer, and then fills a slot. */
struct spill {
	uint32_t frame, store;
	int64_t slot;
	uint8_t reg;
};

static uint64_t frame_regs(const struct arch *arch)
{
	return REG_BIT(arch->fp) | REG_BIT(arch->sp);
}

static bool is_in_frame(const struct arch *arch, const struct insn_sum *address)
{
	return address->base == arch->fp && address->index == ARCH_NO_REG &&
	       address->origin == ORIGIN_NONE;
}

static bool moves_slot(const struct arch *arch, const struct insn_access *access,
		       enum insn_access_flags direction)
{
	uint8_t reg = direction == ACCESS_LOAD ? access->loaded[0] : access->stored[0];
	return access->flags == direction && access->size == 8 && reg != ARCH_NO_REG &&
	       is_in_frame(arch, &access->address);
}

static bool makes_frame(const struct arch *arch, const struct insn_effect *effect)
{
	return effect->op == OP_SUM && effect->dest == arch->fp &&
	       insn_sum_regs(&effect->sum) == REG_BIT(arch->sp);
}

static bool find_spill(const struct code *code, uint32_t load, struct spill *ret)
{
	const struct arch *arch = code->arch;
	struct insn_access loading = code_insn(code, load).access;
	if (!moves_slot(arch, &loading, ACCESS_LOAD))
		return false;
	uint32_t frame = CODE_NO_INDEX;
	for (uint32_t i = 0; i < load && code->links[i].jump_here == CODE_NO_INDEX; i++) {
		struct insn insn = code_insn(code, i);
		if (insn.flow != FLOW_NEXT)
			return false;
		if (insn.writes & REG_BIT(arch->fp))
			frame = makes_frame(arch, insn.effects) ? i : CODE_NO_INDEX;
		if (frame != CODE_NO_INDEX && moves_slot(arch, &insn.access, ACCESS_STORE) &&
		    insn.access.address.displacement == loading.address.displacement) {
			*ret = (struct spill){ frame, i, loading.address.displacement,
					       insn.access.stored[0] };
			return true;
		}
	}
	return false;
}

/* No direct jump leads from beyond the result to an instruction up to it. */
static uint32_t last_that_reaches(const struct code *code, uint32_t index)
{
	for (uint32_t i = 0; i <= index; i++)
		if (code->links[i].jump_here != CODE_NO_INDEX)
			index = MAX(index, code->links[i].jump_here);
	return index;
}

/* A retpoline jumps by a call into its own function. Bytes that do not decode may hide a jump. */
static bool may_jump_anywhere(const struct code *code, uint32_t index, const struct insn *insn)
{
	if (insn->flow == FLOW_JUMP || insn->flow == FLOW_BRANCH)
		return code->links[index].target == CODE_NO_INDEX;
	return insn->traits & INSN_INVALID ||
	       (insn->flow == FLOW_CALL && insn->target > code->address &&
		insn->target - code->address < code->size);
}

/* Whether the links may not show every way to the instructions up to `last`. */
static bool has_unseen_ways(const struct code *code, uint32_t last)
{
	bool reached = true;
	for (uint32_t i = 0; i < code->count; i++) {
		struct insn insn = code_insn(code, i);
		reached |= code->links[i].jump_here != CODE_NO_INDEX;
		bool is_landing_pad = !reached && !(insn.traits & INSN_PADDING);
		if ((is_landing_pad && i <= last) || may_jump_anywhere(code, i, &insn))
			return true;
		reached &= code->links[i].falls_through;
	}
	return false;
}

/* With a pointer into the frame, any store or any thread could change a slot. */
static bool gives_away(const struct arch *arch, const struct insn *insn, uint64_t regs)
{
	for (unsigned int i = 0; i < INSN_MOST_EFFECTS; i++) {
		const struct insn_effect *effect = &insn->effects[i];
		if (effect->op != OP_NONE && effect->dest != arch->sp &&
		    (insn_sum_regs(&effect->sum) & regs || reg_is_among(effect->other, regs)))
			return true;
	}
	return reg_is_among(insn->access.stored[0], regs) ||
	       reg_is_among(insn->access.stored[1], regs);
}

static bool may_overwrite(const struct arch *arch, const struct insn_access *access, int64_t slot)
{
	if (!(access->flags & ACCESS_STORE) ||
	    !(insn_sum_regs(&access->address) & frame_regs(arch)))
		return false;
	int64_t start = access->address.displacement;
	return !is_in_frame(arch, &access->address) || !access->size ||
	       access->flags & ACCESS_SCATTERED ||
	       (start < slot + 8 && slot < start + access->size);
}

/* Whether the slot keeps its value up to `last`, and which registers change meanwhile. */
static bool slot_lasts(const struct code *code, const struct spill *spill, uint32_t last,
		       uint64_t *written)
{
	for (uint32_t i = 0; i <= last; i++) {
		struct insn insn = code_insn(code, i);
		uint64_t regs = i < spill->frame ? REG_BIT(code->arch->sp) : frame_regs(code->arch);
		if (i != spill->frame && gives_away(code->arch, &insn, regs))
			return false;
		if (i <= spill->store)
			continue;
		if (insn_leaves_function(&insn) || insn.writes & frame_regs(code->arch) ||
		    may_overwrite(code->arch, &insn.access, spill->slot))
			return false;
		*written |= insn.writes;
	}
	return true;
}

uint8_t spill_source(const struct code *code, uint32_t load)
{
	struct spill spill;
	if (code->count > MOST_INSNS || !find_spill(code, load, &spill))
		return ARCH_NO_REG;
	uint32_t last = last_that_reaches(code, load);
	/* `struct task *task = argument;` fills one slot from another. */
	do {
		uint64_t written = 0;
		if (!slot_lasts(code, &spill, last, &written))
			break;
		if (!(written & REG_BIT(spill.reg)))
			return has_unseen_ways(code, last) ? ARCH_NO_REG : spill.reg;
	} while (code_insn(code, spill.store - 1).access.loaded[0] == spill.reg &&
		 find_spill(code, spill.store - 1, &spill));
	return ARCH_NO_REG;
}
