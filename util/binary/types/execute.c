#include "util/binary/types/execute.h"

#include "util/binary/types/implicit.h"

enum {
	WORD = sizeof(uint64_t),
	/* How much of the frame a callee is taken to fill through a pointer that it is given. */
	ESCAPED_BYTES = 64,
	SYMBOLS_PER_INSN = 4,
};

uint32_t executor_intern(struct executor *executor, struct value value)
{
	uint64_t key[VALUE_WORDS] = {};
	if (value.kind != VALUE_UNSET)
		memcpy(key, &value, sizeof(key));
	return keymap_add_sized(&executor->values, key, VALUE_WORDS);
}

void executor_init(struct executor *executor, const struct arch *arch, struct viewpoint view,
		   uint32_t slots)
{
	*executor = (struct executor){
		.arch = arch,
		.view = view,
		.values = KEYMAP(VALUE_WORDS, 0),
		.slots = KEYMAP(2, 0),
		.width = STATE_FIRST_SLOT + MIN(slots, STATE_MOST_SLOTS),
	};
	executor->view.sp_reg = arch->sp;
	executor->view.fp_reg = arch->fp;
	executor->state = xcalloc(executor->width, sizeof(*executor->state));
	executor_intern(executor, value_at(VALUE_UNSET, 0));
	executor->unknown = executor_intern(executor, value_unknown(GAP_NO_VARIABLE));
}

void executor_release(struct executor *executor)
{
	keymap_release(&executor->values);
	keymap_release(&executor->slots);
	free(executor->state);
}

static struct value get(const struct executor *executor, uint8_t reg)
{
	if (reg == ARCH_NO_REG)
		return value_at(VALUE_NUMBER, 0);
	return executor_value(executor,
			      reg < STATE_REGISTERS ? executor->state[reg] : executor->unknown);
}

static void set(struct executor *executor, uint8_t reg, struct value value)
{
	if (reg < STATE_REGISTERS)
		executor->state[reg] = executor_intern(executor, value);
}

void executor_reset(struct executor *executor, struct value sp)
{
	for (uint32_t i = 0; i < executor->width; i++)
		executor->state[i] = executor->unknown;
	set(executor, executor->arch->sp, sp);
}

void executor_look_from(struct executor *executor, const struct insn *insn)
{
	executor->view.address = insn->address;
	executor->view.wants_float = insn->access.flags & ACCESS_FLOAT;
	executor->view.sp = get(executor, executor->arch->sp);
	executor->view.fp = get(executor, executor->arch->fp);
}

void executor_declare(struct executor *executor, const struct register_fact *fact)
{
	struct value inferred = get(executor, fact->reg);
	if (fact->reg == executor->arch->fp && inferred.kind == VALUE_FRAME)
		return;
	/* Most facts say again, at the start of a block, what is already known. */
	if (inferred.kind == VALUE_OBJECT && inferred.type == fact->type &&
	    inferred.offset == (uint64_t)fact->offset && !inferred.strides[0] && !inferred.symbol &&
	    !inferred.gap)
		return;
	set(executor, fact->reg,
	    value_refine(&executor->view, inferred, value_object(fact->type, fact->offset),
			 fact->is_derived));
}

static struct value extended(struct value value, enum insn_extend extend)
{
	if (extend == EXTEND_NONE || value.kind == VALUE_UNSET)
		return value;
	if (value_is_constant(value))
		return value_at(VALUE_NUMBER, insn_extended(value.offset, extend));
	return value.kind == VALUE_NUMBER ? value : value_unknown(GAP_NO_VARIABLE);
}

/* In a program that cannot move, a constant within it is taken for an address. */
static struct value constant(const struct executor *executor, uint64_t number)
{
	const struct linkage *linkage = executor->view.linkage;
	bool is_address = number >= linkage->fixed_start && number < linkage->fixed_end;
	return value_at(is_address ? VALUE_GLOBAL : VALUE_NUMBER, number);
}

/* Where another binary's thread-local variable lies is given as a distance from the pointer. */
static struct value add(const struct executor *executor, struct value a, struct value b)
{
	if (b.kind == VALUE_THREAD && a.kind == VALUE_OBJECT)
		return add(executor, b, a);
	if (a.kind == VALUE_THREAD && b.kind == VALUE_OBJECT) {
		a.kind = VALUE_NUMBER;
		a.offset -= executor->view.linkage->thread_pointer;
	}
	return value_add(a, b);
}

static struct value evaluate(const struct executor *executor, const struct insn_sum *sum)
{
	struct value value = get(executor, sum->base);
	if (sum->index != ARCH_NO_REG) {
		struct value index = extended(get(executor, sum->index), sum->extend);
		index = value_scale(index, distance(sum->scale, 0));
		value = sum->scale < 0 ? value_subtract(value, index) : add(executor, value, index);
	}
	uint64_t displacement = sum->displacement;
	switch (sum->origin) {
	case ORIGIN_PC:
		return value_add(value, value_at(VALUE_GLOBAL, displacement));
	case ORIGIN_THREAD:
		value = add(executor, value,
			    value_at(VALUE_THREAD, executor->view.linkage->thread_pointer));
		break;
	case ORIGIN_PER_CPU:
		/* A per-CPU variable is known by the address of its first copy. */
		if (value.kind == VALUE_NUMBER && displacement)
			return value_add(value, value_at(VALUE_GLOBAL, displacement));
		break;
	case ORIGIN_NONE:
		if (value.kind == VALUE_NUMBER)
			return value_add(value, constant(executor, displacement));
		break;
	}
	return value_add(value, value_at(VALUE_NUMBER, displacement));
}

static bool is_at_thread_pointer(const struct insn_sum *sum)
{
	return sum->origin == ORIGIN_THREAD && !insn_sum_regs(sum) && !sum->displacement;
}

static bool is_stack_guard(const struct insn_abi *abi, const struct insn_sum *sum)
{
	return abi->stack_guard && sum->origin >= ORIGIN_THREAD && !insn_sum_regs(sum) &&
	       sum->displacement == abi->stack_guard;
}

void executor_describe(struct executor *executor, const struct insn *insn, struct typed_access *ret)
{
	const struct insn_access *access = &insn->access;
	if (access->flags & ACCESS_STACK ||
	    is_stack_guard(&executor->arch->insn->abi, &access->address))
		ret->gap = GAP_STACK;
	else if (is_at_thread_pointer(&access->address))
		ret->gap = GAP_LINKER_TABLE;
	else if (access->flags & ACCESS_SCATTERED)
		object_access(&executor->view,
			      value_add(evaluate(executor, &access->address),
					value_unknown(GAP_NO_VARIABLE)),
			      access->size, ret);
	else
		object_access(&executor->view, evaluate(executor, &access->address), access->size,
			      ret);
}

bool executor_can_type(struct executor *executor, const struct insn *insn)
{
	struct typed_access access = {};
	executor_describe(executor, insn, &access);
	return access.gap <= GAP_STACK || access.gap == GAP_LINKER_TABLE;
}

bool executor_try_fact(struct executor *executor, const struct insn *insn,
		       const struct register_fact *fact)
{
	struct value inferred = get(executor, fact->reg);
	set(executor, fact->reg, value_object(fact->type, fact->offset));
	if (executor_can_type(executor, insn))
		return true;
	set(executor, fact->reg, inferred);
	return false;
}

static bool is_slot(struct value address)
{
	return address.kind == VALUE_FRAME && !address.strides[0];
}

/* Where the state keeps a word of the frame, or null. */
static uint32_t *find_slot(struct executor *executor, uint32_t frame, uint64_t offset, bool adds)
{
	const uint64_t key[] = { frame, offset };
	adds &= STATE_FIRST_SLOT + executor->slots.len < executor->width;
	uint32_t id = adds ? keymap_add(&executor->slots, key) : keymap_find(&executor->slots, key);
	return id == KEYMAP_ABSENT ? nullptr : &executor->state[STATE_FIRST_SLOT + id];
}

static void forget_slots(struct executor *executor, struct value address, uint64_t size)
{
	uint64_t skew = address.offset % WORD;
	for (uint64_t at = 0; at < skew + size; at += WORD) {
		uint32_t *slot =
			find_slot(executor, address.symbol, address.offset - skew + at, false);
		if (slot)
			*slot = executor->unknown;
	}
}

static struct value slot_target(const struct executor *executor, const struct got_slot *slot)
{
	if (slot->import) {
		struct value object = object_of_symbol(&executor->view, slot->import);
		bool is_distance =
			slot->kind == SLOT_THREAD_OFFSET || slot->kind == SLOT_THREAD_DESCRIPTOR;
		return is_distance && object.kind != VALUE_OBJECT ? value_at(VALUE_DIFFERENCE, 0)
								  : object;
	}
	switch (slot->kind) {
	case SLOT_ADDRESS:
		return value_at(VALUE_GLOBAL, slot->value);
	case SLOT_THREAD_INDEX:
		return value_at(VALUE_THREAD, slot->value);
	default:
		return value_at(VALUE_NUMBER, slot->value - executor->view.linkage->thread_pointer);
	}
}

static bool got_slot_at(const struct executor *executor, struct value address, struct got_slot *ret)
{
	return address.kind == VALUE_GLOBAL && !address.strides[0] &&
	       linkage_slot(executor->view.linkage, address.offset, ret);
}

void executor_describe_implicit(struct executor *executor, const struct insn *insn, bool dispatches,
				struct typed_access *ret)
{
	struct insn_sum sum = insn->access.address;
	struct got_slot slot;
	if (dispatches && sum.index != ARCH_NO_REG) {
		/* The index counts from the first case, so with it the table seems to start early.
		 */
		sum.index = ARCH_NO_REG;
		implicit_jump_table(&executor->view, evaluate(executor, &sum), ret);
	} else if (ret->gap == GAP_UNNAMED_GLOBAL) {
		implicit_literal(&executor->view, evaluate(executor, &sum), ret);
	} else if (ret->gap == GAP_LINKER_TABLE &&
		   got_slot_at(executor, evaluate(executor, &sum), &slot) &&
		   slot.kind == SLOT_ADDRESS) {
		implicit_slot(&executor->view, slot_target(executor, &slot), ret);
	}
}

static struct value load_word(struct executor *executor, struct value address)
{
	/* A path on which the pointer is null does not come this way. */
	if (address.kind == VALUE_UNSET || value_is_constant(address))
		return value_at(VALUE_UNSET, 0);
	struct got_slot got;
	if (got_slot_at(executor, address, &got))
		return got.kind <= SLOT_THREAD_OFFSET ? slot_target(executor, &got)
						      : value_unknown(GAP_NO_VARIABLE);
	struct value declared = object_load(&executor->view, address);
	const uint32_t *slot = is_slot(address)
				       ? find_slot(executor, address.symbol, address.offset, false)
				       : nullptr;
	if (!slot)
		return declared;
	struct value stored = executor_value(executor, *slot);
	if (value_is_null(stored) && declared.kind == VALUE_OBJECT)
		return declared;
	return value_refine(&executor->view, stored, declared, false);
}

/* The registers of a pair, or the one register, in turn. */
static unsigned int word_count(const struct insn_access *access)
{
	unsigned int count = access->flags & ACCESS_PAIR ? 2 : 1;
	return access->size == count * WORD && !(access->flags & ACCESS_VECTOR) ? count : 0;
}

static struct value word_at(struct value address, unsigned int word)
{
	return value_add(address, value_at(VALUE_NUMBER, (uint64_t)word * WORD));
}

static void load(struct executor *executor, const struct insn_access *access, struct value address,
		 struct value *ret)
{
	ret[0] = ret[1] = value_unknown(GAP_NO_VARIABLE);
	if (!(access->flags & ACCESS_LOAD))
		return;
	for (unsigned int i = 0; i < word_count(access); i++)
		ret[i] = load_word(executor, word_at(address, i));
	if (is_at_thread_pointer(&access->address))
		ret[0] = address;
}

/* A register of which nothing is known has the type of the pointer that it is stored in. */
static void learn_from_store(struct executor *executor, uint8_t reg, struct value address)
{
	struct value value = get(executor, reg);
	if (value.kind != VALUE_NUMBER || value.strides[0] != 1 || value.gap == GAP_PATHS_DISAGREE)
		return;
	struct value declared = object_stored(&executor->view, address);
	if (declared.kind == VALUE_OBJECT)
		set(executor, reg, declared);
}

static void store(struct executor *executor, const struct insn_access *access, struct value address)
{
	if (!(access->flags & ACCESS_STORE))
		return;
	for (unsigned int i = 0; i < word_count(access); i++)
		learn_from_store(executor, access->stored[i], word_at(address, i));
	if (!is_slot(address))
		return;
	forget_slots(executor, address, access->size);
	for (unsigned int i = 0; i < word_count(access) && address.offset % WORD == 0; i++) {
		uint8_t reg = access->stored[i];
		if (reg >= STATE_REGISTERS)
			continue;
		uint32_t *slot = find_slot(executor, address.symbol,
					   address.offset + (uint64_t)i * WORD, true);
		if (slot)
			*slot = executor->state[reg];
	}
}

/* Names an unknown number before it is used, so that x + 2x can be seen to be 3x. */
static void name_unknown(struct executor *executor, uint8_t reg, uint32_t symbol)
{
	struct value value = get(executor, reg);
	if (value.kind != VALUE_NUMBER || !value.strides[0] || value.strides[1] || value.symbol)
		return;
	value.symbol = symbol;
	value.factor = value.strides[0];
	set(executor, reg, value);
}

static struct value compute(const struct executor *executor, const struct insn_effect *effect,
			    struct value loaded)
{
	const struct insn_sum *sum = &effect->sum;
	struct value base = get(executor, sum->base);
	switch (effect->op) {
	case OP_SUM:
		return evaluate(executor, sum);
	case OP_PRODUCT: {
		struct value product =
			value_multiply(extended(get(executor, sum->index), sum->extend),
				       get(executor, effect->other));
		return value_add(base, value_scale(product, sum->scale));
	}
	case OP_AND:
		return value_and(base, sum->displacement);
	case OP_OR:
		return value_or(base, sum->displacement);
	case OP_SELECT:
		return value_join(&executor->view, base, get(executor, effect->other), false);
	case OP_ADD_LOADED:
		return add(executor, get(executor, effect->dest), loaded);
	case OP_SCALE_LOADED:
		return value_scale(loaded, sum->displacement);
	case OP_FROM_VECTOR:
		return executor_value(executor,
				      effect->other < STATE_VECTORS
					      ? executor->state[STATE_REGISTERS + effect->other]
					      : executor->unknown);
	case OP_SELECT_LOADED:
		return value_join(&executor->view, get(executor, effect->dest), loaded, false);
	default:
		return value_unknown(GAP_NO_VARIABLE);
	}
}

static struct value truncated(const struct executor *executor, struct value value, uint8_t size)
{
	if (size >= WORD || (size == 4 && value.kind == VALUE_GLOBAL &&
			     value.offset < executor->view.linkage->fixed_end))
		return value;
	return size == 4 ? extended(value, EXTEND_U32) : value_unknown(GAP_NO_VARIABLE);
}

static struct value call_result(const struct executor *executor, const struct insn *insn,
				struct value callee, const struct data_type *returns)
{
	const struct insn_abi *abi = &executor->arch->insn->abi;
	struct type_reader *reader = executor->view.reader;
	struct got_slot slot;
	if (got_slot_at(executor, get(executor, abi->arguments[0]), &slot) &&
	    slot.kind == SLOT_THREAD_INDEX)
		return slot_target(executor, &slot);
	if (got_slot_at(executor, get(executor, abi->result), &slot) &&
	    slot.kind == SLOT_THREAD_DESCRIPTOR)
		return slot_target(executor, &slot);
	if (insn->target_reg != ARCH_NO_REG)
		callee = get(executor, insn->target_reg);
	if (!returns && !insn->target && callee.kind == VALUE_OBJECT &&
	    callee.type->kind == TYPE_FUNCTION)
		returns = type_reader_target(reader, callee.type);
	const struct data_type *pointer =
		returns && returns->size <= 2 * WORD ? type_pointer_at(returns, 0) : nullptr;
	return pointer ? value_object(type_reader_target(reader, pointer), 0)
		       : value_unknown(GAP_NO_VARIABLE);
}

/*
 * Correct code reads a register after a call only if the callee set it or is known to spare it, so
 * only those that can hold a result are forgotten.
 */
static void call(struct executor *executor, const struct insn *insn, struct value callee,
		 const struct data_type *returns)
{
	const struct insn_abi *abi = &executor->arch->insn->abi;
	struct value result = call_result(executor, insn, callee, returns);
	for (uint8_t i = 0; i < abi->argument_count; i++) {
		struct value argument = get(executor, abi->arguments[i]);
		if (is_slot(argument))
			forget_slots(executor, argument, ESCAPED_BYTES);
	}
	struct got_slot slot;
	bool is_descriptor_call = got_slot_at(executor, get(executor, abi->result), &slot);
	if (got_slot_at(executor, get(executor, abi->arguments[0]), &slot))
		set(executor, abi->arguments[0], value_unknown(GAP_NO_VARIABLE));
	if (!is_descriptor_call)
		set(executor, abi->second_result, value_unknown(GAP_NO_VARIABLE));
	set(executor, abi->result, result);
	for (int i = 0; i < STATE_VECTORS; i++)
		executor->state[STATE_REGISTERS + i] = executor->unknown;
}

void executor_step(struct executor *executor, const struct insn *insn, uint32_t number,
		   const struct data_type *returns)
{
	const struct insn_access *access = &insn->access;
	uint32_t symbol = number * SYMBOLS_PER_INSN + 1;
	if (insn->effects[0].op == OP_SUM) {
		name_unknown(executor, insn->effects[0].sum.base, symbol + 1);
		name_unknown(executor, insn->effects[0].sum.index, symbol + 2);
	}
	struct value address = {}, loaded[2], results[INSN_MOST_EFFECTS];
	bool is_call = insn->flow == FLOW_CALL;
	if (insn_touches_memory(insn))
		address = evaluate(executor, &access->address);
	if (insn->writes || is_call)
		load(executor, access, address, loaded);
	else
		loaded[0] = loaded[1] = address;
	size_t effects = 0;
	for (; effects < INSN_MOST_EFFECTS && insn->effects[effects].op; effects++)
		results[effects] =
			truncated(executor, compute(executor, &insn->effects[effects], loaded[0]),
				  insn->effects[effects].size);
	if (insn->vector_written < STATE_VECTORS)
		executor->state[STATE_REGISTERS + insn->vector_written] =
			access->flags & ACCESS_VECTOR_MOVE
				? executor_intern(executor, load_word(executor, address))
				: executor->unknown;
	store(executor, access, address);
	if (is_call)
		call(executor, insn, loaded[0], returns);
	else if (insn->flow == FLOW_SYSTEM_CALL)
		set(executor, executor->arch->insn->abi.result, value_unknown(GAP_NO_VARIABLE));

	for (uint32_t writes = insn->writes; writes; writes &= writes - 1)
		executor->state[__builtin_ctz(writes)] = executor->unknown;
	for (size_t i = 0; i < effects; i++)
		set(executor, insn->effects[i].dest, results[i]);
	for (size_t i = 0; i < 2 && access->flags & ACCESS_LOAD; i++)
		set(executor, access->loaded[i], loaded[i]);
	/* After alloca() or realignment, the stack pointer starts a frame of its own. */
	if (insn->writes & REG_BIT(executor->arch->sp) &&
	    !is_slot(get(executor, executor->arch->sp)))
		set(executor, executor->arch->sp,
		    (struct value){ .kind = VALUE_FRAME, .symbol = symbol });
}
