#include "util/binary/operands.h"

#include "util/binary/spills.h"

enum {
	NOTED_INSNS = 1 << 13,
	STEPS_BEHIND = 8,
	STEPS_AHEAD = 32,
	STEPS_IN_LOOP = 20, /* after these, a loop that cannot be decided is left */
	LONGEST_EXIT = 64,  /* how far a loop's way back may be from a branch that leaves it */
};

static struct noted_insn *note_insn(struct code_notes *notes, const struct code *code,
				    uint32_t index)
{
	notes->insns = notes->insns ?: xcalloc(NOTED_INSNS, sizeof(*notes->insns));
	const struct code_links *links = &code->links[index];
	struct noted_insn *noted = &notes->insns[(uintptr_t)links / sizeof(*links) % NOTED_INSNS];
	if (noted->of != links)
		*noted = (struct noted_insn){ links, code_insn(code, index) };
	return noted;
}

const struct insn *code_notes_insn(struct code_notes *notes, const struct code *code,
				   uint32_t index)
{
	return &note_insn(notes, code, index)->insn;
}

void code_notes_release(struct code_notes *notes)
{
	free(notes->insns);
	keymap_release(&notes->branches);
}

static bool has_plain_address(const struct insn *insn)
{
	const struct insn_access *access = &insn->access;
	return insn_touches_memory(insn) && !(access->flags & ACCESS_SCATTERED) &&
	       access->address.origin <= ORIGIN_PC;
}

static bool is_whole_sum(const struct insn_effect *effect)
{
	return effect->op == OP_SUM && effect->size == 8 && effect->sum.origin <= ORIGIN_PC;
}

/* Behind: an address is rewritten, an instruction at a time, until it needs no lost value. */

/* The instructions before the sampled one, latest first. */
struct trail {
	struct insn insns[STEPS_BEHIND];
	uint32_t indexes[STEPS_BEHIND];
	uint64_t spoiled[STEPS_BEHIND]; /* by that instruction and by the later ones */
	unsigned int length;
	const struct code *code;
};

static void trail_follow(const struct code *code, uint32_t sampled, uint32_t blamed,
			 struct code_notes *notes, struct trail *trail)
{
	uint64_t spoiled = 0;
	uint32_t at = code_predecessor(code, sampled);
	for (trail->length = 0; at != CODE_NO_INDEX && trail->length < STEPS_BEHIND; at--) {
		const struct insn *insn = code_notes_insn(notes, code, at);
		if (insn_leaves_function(insn))
			return;
		trail->insns[trail->length] = *insn;
		trail->indexes[trail->length] = at;
		trail->spoiled[trail->length++] = spoiled |= insn->writes;
		bool fused = trail->length == 1 && blamed == at - 1;
		bool one_way_in = at && code->links[at - 1].falls_through &&
				  code->links[at].jump_here == CODE_NO_INDEX;
		if (!one_way_in && !fused)
			return;
	}
}

static bool solve_sum(const struct trail *trail, unsigned int step, const struct insn_sum *sum,
		      int64_t scale, struct recipe *recipe);

static bool add_term(struct recipe *recipe, struct recipe_term term)
{
	if (recipe->count == RECIPE_MOST_TERMS)
		return false;
	recipe->terms[recipe->count++] = term;
	return true;
}

/* The register was only moved on by constants: a push, a pop, a writeback or a pointer's step. */
static bool solve_by_undoing(const struct trail *trail, unsigned int step, struct recipe_term term,
			     struct recipe *recipe)
{
	uint64_t distance = 0;
	for (unsigned int i = 0; i <= step; i++) {
		const struct insn *insn = &trail->insns[i];
		if (!(insn->writes & REG_BIT(term.reg)))
			continue;
		const struct insn_effect *effect =
			&insn->effects[insn->effects[1].dest == term.reg];
		if (effect->dest != term.reg || !is_whole_sum(effect) ||
		    effect->sum.base != term.reg || effect->sum.index != ARCH_NO_REG)
			return false;
		distance += effect->sum.displacement;
	}
	if (term.extend != EXTEND_NONE || !add_term(recipe, term))
		return false;
	recipe->constant -= distance * term.scale;
	return true;
}

/* Adds the value that a register had just before the trail's instruction `step`. */
static bool solve_term(const struct trail *trail, unsigned int step, struct recipe_term term,
		       struct recipe *recipe)
{
	if (!(trail->spoiled[step] & REG_BIT(term.reg)))
		return add_term(recipe, term);
	if (solve_by_undoing(trail, step, term, recipe))
		return true;
	while (++step < trail->length) {
		const struct insn *insn = &trail->insns[step];
		const struct insn_effect *effect = &insn->effects[0];
		if (insn->access.loaded[0] == term.reg) {
			term.reg = spill_source(trail->code, trail->indexes[step]);
			return term.reg != ARCH_NO_REG && solve_term(trail, step, term, recipe);
		}
		if (insn->writes & REG_BIT(term.reg))
			return effect->dest == term.reg && is_whole_sum(effect) &&
			       term.extend == EXTEND_NONE &&
			       solve_sum(trail, step, &effect->sum, term.scale, recipe);
		bool copies_it = is_whole_sum(effect) && effect->sum.base == term.reg &&
				 effect->sum.index == ARCH_NO_REG && !effect->sum.displacement;
		if (copies_it && !(trail->spoiled[step - 1] & REG_BIT(effect->dest))) {
			term.reg = effect->dest;
			return add_term(recipe, term);
		}
	}
	return false;
}

static bool solve_sum(const struct trail *trail, unsigned int step, const struct insn_sum *sum,
		      int64_t scale, struct recipe *recipe)
{
	if (sum->origin == ORIGIN_PC) {
		if (recipe->relocated || scale != 1)
			return false;
		recipe->relocated = true;
	}
	recipe->constant += (uint64_t)sum->displacement * scale;
	if (sum->base != ARCH_NO_REG &&
	    !solve_term(trail, step, (struct recipe_term){ scale, sum->base }, recipe))
		return false;
	if (sum->index == ARCH_NO_REG)
		return true;
	scale *= sum->scale;
	return scale == (int32_t)scale &&
	       solve_term(trail, step, (struct recipe_term){ scale, sum->index, sum->extend },
			  recipe);
}

unsigned int recipes_behind(const struct code *code, uint32_t sampled, struct code_notes *notes,
			    struct recipe ret[MOST_BEHIND])
{
	uint32_t blamed = code_step_back(code, sampled);
	struct trail trail;
	if (blamed == sampled)
		trail = (struct trail){ { code_insn(code, sampled) }, { sampled }, .length = 1 };
	else
		trail_follow(code, sampled, blamed, notes, &trail);
	trail.code = code;
	unsigned int count = 0;
	for (unsigned int step = 0; step < trail.length && count < MOST_BEHIND; step++) {
		const struct insn *insn = &trail.insns[step];
		if (!insn_touches_memory(insn))
			continue;
		struct recipe *recipe = &ret[count];
		*recipe = (struct recipe){ .insn = trail.indexes[step] };
		recipe->solved = has_plain_address(insn) &&
				 solve_sum(&trail, step, &insn->access.address, 1, recipe);
		count += recipe->insn == blamed ||
			 (recipe->solved && !(insn->access.flags & ACCESS_STACK));
	}
	return count;
}

uint64_t recipe_address(const struct recipe *recipe, const struct registers *registers)
{
	if (!recipe->solved)
		return 0;
	uint64_t address = recipe->constant + (recipe->relocated ? registers->load_bias : 0);
	for (unsigned int i = 0; i < recipe->count; i++) {
		const struct recipe_term *term = &recipe->terms[i];
		if (!(registers->known & REG_BIT(term->reg)))
			return 0;
		address += insn_extended(registers->values[term->reg], term->extend) * term->scale;
	}
	return address;
}

/* Ahead: the instructions are run on the values themselves. */

static bool evaluate(const struct insn_sum *sum, const struct registers *registers, uint64_t *ret)
{
	if (sum->origin > ORIGIN_PC || insn_sum_regs(sum) & ~registers->known)
		return false;
	*ret = sum->displacement + (sum->origin == ORIGIN_PC ? registers->load_bias : 0);
	if (sum->base != ARCH_NO_REG)
		*ret += registers->values[sum->base];
	if (sum->index != ARCH_NO_REG)
		*ret += insn_extended(registers->values[sum->index], sum->extend) * sum->scale;
	return true;
}

static bool effect_value(const struct insn_effect *effect, const struct registers *registers,
			 uint64_t *ret)
{
	if ((effect->op != OP_SUM && effect->op != OP_AND) || effect->size < 4 ||
	    !evaluate(&effect->sum, registers, ret))
		return false;
	if (effect->op == OP_AND)
		*ret = (*ret - effect->sum.displacement) & effect->sum.displacement;
	if (effect->size == 4)
		*ret = (uint32_t)*ret;
	return true;
}

/* The flags are known in the sample, and then again after each compare of known values. */
struct flags {
	uint64_t value;
	bool known;
	/* A compare says nothing of parity, nor always of the carry: here they are the other way.
	 */
	uint64_t doubted;
};

static struct flags flags_after(const struct insn_ops *ops, const struct insn_compare *compare,
				const struct registers *registers)
{
	uint64_t left, right = compare->constant;
	struct insn_sum operand = sum_of(compare->left, 0);
	if (!compare->size || !evaluate(&operand, registers, &left))
		return (struct flags){};
	operand.base = compare->right;
	if (compare->right != ARCH_NO_REG && !evaluate(&operand, registers, &right))
		return (struct flags){};
	struct insn_flags flags = insn_compared(compare, left, right), other = flags;
	other.borrow ^= compare->carry_differs;
	other.parity = true;
	return (struct flags){ ops->flags_register(flags, compare->masks), true,
			       ops->flags_register(other, compare->masks) };
}

static void execute(const struct insn *insn, struct registers *registers)
{
	uint64_t values[INSN_MOST_EFFECTS];
	bool computed[INSN_MOST_EFFECTS];
	for (unsigned int i = 0; i < INSN_MOST_EFFECTS; i++)
		computed[i] = effect_value(&insn->effects[i], registers, &values[i]);
	registers->known &= ~insn->writes;
	for (unsigned int i = 0; i < INSN_MOST_EFFECTS; i++) {
		if (computed[i]) {
			registers->values[insn->effects[i].dest] = values[i];
			registers->known |= REG_BIT(insn->effects[i].dest);
		}
	}
}

/* After a load from the frame: its result is known if a register that is known holds it too. */
static void reload_spill(const struct code *code, uint32_t load, struct noted_insn *noted,
			 struct registers *registers)
{
	if (!noted->spill_sought)
		noted->spill_source = spill_source(code, load);
	noted->spill_sought = true;
	if (!reg_is_among(noted->spill_source, registers->known))
		return;
	uint8_t loaded = noted->insn.access.loaded[0];
	registers->values[loaded] = registers->values[noted->spill_source];
	registers->known |= REG_BIT(loaded);
}

static bool decide(const struct insn_ops *ops, const struct insn *insn,
		   const struct registers *registers, struct flags flags, bool *taken)
{
	*taken = true;
	if (insn->flow == FLOW_JUMP)
		return true;
	if (insn->condition == CONDITION_FLAGS) {
		*taken = ops->flags_satisfy(flags.value, insn->condition_code);
		return flags.known &&
		       *taken == ops->flags_satisfy(flags.doubted, insn->condition_code);
	}
	if (!reg_is_among(insn->tested, registers->known))
		return false;
	*taken = !(registers->values[insn->tested] & insn->tested_mask) ==
		 (insn->condition == CONDITION_ZERO);
	return true;
}

static struct flags sampled_flags(const struct arch *arch, const struct registers *registers)
{
	if (!reg_is_among(arch->flags, registers->known))
		return (struct flags){};
	return (struct flags){ registers->values[arch->flags], true,
			       registers->values[arch->flags] };
}

enum branch_role {
	BRANCH_UNSEEN,
	BRANCH_OTHER,
	BRANCH_CLOSES_LOOP,
	BRANCH_LEAVES_LOOP,
};

/* The way back of the loop that a branch closes or leaves, or CODE_NO_INDEX. */
static uint32_t loop_end(const struct code *code, uint32_t branch)
{
	uint32_t target = code->links[branch].target;
	if (target <= branch)
		return code_closes_loop(code, branch) ? branch : CODE_NO_INDEX;
	for (uint32_t i = branch + 1; i < MIN(MIN(target, code->count), branch + LONGEST_EXIT); i++)
		if (code->links[i].target <= branch && code_closes_loop(code, i))
			return i;
	return CODE_NO_INDEX;
}

/* A jump back into a loop from beyond it means that the branch may not be what it seems. */
static bool is_entered_from_below(const struct code *code, uint32_t end)
{
	for (uint32_t i = code->links[end].target; i <= end; i++)
		if (code->links[i].jump_here != CODE_NO_INDEX && code->links[i].jump_here > end)
			return true;
	return false;
}

/* The branch's role, then the registers that its loop changes. */
static const uint64_t *note_of(const struct code *code, uint32_t branch, struct code_notes *notes)
{
	notes->branches.key_words = 1;
	notes->branches.value_words = 2;
	uint64_t *note = keymap_at(&notes->branches, KEY((uintptr_t)&code->links[branch]));
	if (note[0] != BRANCH_UNSEEN)
		return note;
	uint32_t end = loop_end(code, branch);
	if (end != CODE_NO_INDEX && is_entered_from_below(code, end))
		end = CODE_NO_INDEX;
	note[0] = end == CODE_NO_INDEX ? BRANCH_OTHER
		  : end == branch      ? BRANCH_CLOSES_LOOP
				       : BRANCH_LEAVES_LOOP;
	for (uint32_t i = note[0] == BRANCH_OTHER ? end : code->links[end].target; i < end; i++) {
		struct insn insn = code_insn(code, i);
		note[1] |= insn.writes |
			   (insn_leaves_function(&insn) ? code->arch->insn->abi.call_clobbers : 0);
	}
	return note;
}

static void add_operand(const struct insn *insn, uint32_t at, const struct registers *registers,
			struct operands_ahead *ahead)
{
	uint64_t address;
	if (!has_plain_address(insn) || insn->access.flags & ACCESS_STACK ||
	    !evaluate(&insn->access.address, registers, &address))
		return;
	for (unsigned int i = 0; i < ahead->count; i++)
		if (ahead->at[i].insn == at)
			return;
	ahead->at[ahead->count].address = address;
	ahead->at[ahead->count++].insn = at;
}

void operands_look_ahead(const struct code *code, uint32_t sampled, struct registers *registers,
			 struct code_notes *notes, struct operands_ahead *ret)
{
	ret->count = ret->near = 0;
	bool near = true;
	const struct insn_ops *ops = code->arch->insn;
	struct flags flags = sampled_flags(code->arch, registers);
	uint32_t at = sampled;
	/* What a loop changes could be one step past its end: good for branches, not for addresses.
	 */
	uint64_t doubted = 0;
	for (unsigned int steps = 0;
	     steps < STEPS_AHEAD && at < code->count && ret->count < MOST_AHEAD; steps++) {
		struct noted_insn *noted = note_insn(notes, code, at);
		const struct insn *insn = &noted->insn;
		if (!(insn_sum_regs(&insn->access.address) & doubted))
			add_operand(insn, at, registers, ret);
		if (near)
			ret->near = ret->count;
		if (insn_leaves_function(insn))
			return;
		bool taken = false;
		if (insn->flow != FLOW_NEXT && !decide(ops, insn, registers, flags, &taken)) {
			const uint64_t *note = note_of(code, at, notes);
			if (note[0] == BRANCH_OTHER)
				return;
			doubted |= note[1];
			taken = note[0] == BRANCH_CLOSES_LOOP && steps < STEPS_IN_LOOP;
			if (note[0] == BRANCH_CLOSES_LOOP && !taken) {
				near = false;
				registers->known &= ~doubted;
			}
		}
		doubted |= doubted ? insn->writes : 0;
		if (insn->traits & INSN_SETS_FLAGS)
			flags = flags_after(ops, &insn->compare, registers);
		execute(insn, registers);
		if (insn->access.address.base == code->arch->fp)
			reload_spill(code, at, noted, registers);
		at = taken ? code->links[at].target : at + 1;
	}
}
