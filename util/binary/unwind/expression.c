/* Evaluates the DWARF expressions that libdw gives for a row. */
#include <dwarf.h>

#include "util/base/scope.h"
#include "util/binary/unwind/row.h"
#include "util/binary/unwind/step.h"

struct evaluation {
	struct step *step;
	const struct row *row;
	uint64_t cfa;
	uint64_t values[16];
	size_t depth;
	bool failed;
};

static void push(struct evaluation *e, uint64_t value)
{
	if (e->depth < ARRAY_LEN(e->values))
		e->values[e->depth++] = value;
	else
		e->failed = true;
}

static uint64_t peek(struct evaluation *e, uint64_t below_top)
{
	e->failed |= below_top >= e->depth;
	return e->failed ? 0 : e->values[e->depth - 1 - below_top];
}

static uint64_t pop(struct evaluation *e)
{
	uint64_t value = peek(e, 0);
	e->depth -= !e->failed;
	return value;
}

static void push_register(struct evaluation *e, uint64_t dwarf_reg, uint64_t offset)
{
	uint64_t value = 0;
	e->failed |= !step_register(e->step, dwarf_reg, &value);
	push(e, value + offset);
}

static void dereference(struct evaluation *e)
{
	uint64_t address = pop(e), value = 0;
	e->failed = e->failed || !step_stack_word(e->step, address, &value);
	push(e, value);
}

static bool combine(uint8_t atom, uint64_t a, uint64_t b, uint64_t *ret)
{
	/* clang-format off */
	switch (atom) {
	case DW_OP_plus:  *ret = a + b; return true;
	case DW_OP_minus: *ret = a - b; return true;
	case DW_OP_mul:   *ret = a * b; return true;
	case DW_OP_and:   *ret = a & b; return true;
	case DW_OP_or:    *ret = a | b; return true;
	case DW_OP_xor:   *ret = a ^ b; return true;
	case DW_OP_shl:   *ret = b < 64 ? a << b : 0; return true;
	case DW_OP_shr:   *ret = b < 64 ? a >> b : 0; return true;
	case DW_OP_eq:    *ret = a == b; return true;
	case DW_OP_ne:    *ret = a != b; return true;
	case DW_OP_lt:    *ret = (int64_t)a < (int64_t)b; return true;
	case DW_OP_le:    *ret = (int64_t)a <= (int64_t)b; return true;
	case DW_OP_gt:    *ret = (int64_t)a > (int64_t)b; return true;
	case DW_OP_ge:    *ret = (int64_t)a >= (int64_t)b; return true;
	default:          return false;
	}
	/* clang-format on */
}

static void apply_binary(struct evaluation *e, uint8_t atom)
{
	uint64_t b = pop(e), a = pop(e), result = 0;
	e->failed |= !combine(atom, a, b, &result);
	push(e, result);
}

static void apply(struct evaluation *e, const Dwarf_Op *op)
{
	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		push(e, op->atom - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_consts:
		push(e, op->number);
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_register(e, op->atom - DW_OP_breg0, op->number);
		break;
	case DW_OP_bregx:
		push_register(e, op->number, op->number2);
		break;
	case DW_OP_regx:
		push_register(e, op->number, 0);
		break;
	case DW_OP_call_frame_cfa:
		push(e, e->cfa);
		break;
	case DW_OP_plus_uconst:
		push(e, pop(e) + op->number);
		break;
	case DW_OP_deref:
		dereference(e);
		break;
	case DW_OP_dup:
	case DW_OP_over:
		push(e, peek(e, op->atom == DW_OP_over));
		break;
	case DW_OP_drop:
		pop(e);
		break;
	case DW_OP_nop:
	case DW_OP_stack_value:
		break;
	default:
		apply_binary(e, op->atom);
	}
}

static bool evaluate(struct evaluation *e, const Dwarf_Op *ops, size_t count, uint64_t *ret)
{
	e->depth = 0;
	e->failed = false;
	for (size_t i = 0; i < count && !e->failed; i++)
		apply(e, &ops[i]);
	*ret = pop(e);
	return !e->failed;
}

static bool recover(void *context, unsigned int dwarf_reg, uint64_t *ret)
{
	struct evaluation *e = context;
	struct column column;
	if (!row_column(e->row, (int)dwarf_reg, &column))
		return false;
	/* libdw calls some preserved registers undefined when the table does not mention them. */
	if (!column.count)
		return step_register(e->step, dwarf_reg, ret);
	if (!evaluate(e, column.ops, column.count, ret))
		return false;
	uint8_t last = column.ops[column.count - 1].atom;
	return last == DW_OP_stack_value || last == DW_OP_regx ||
	       step_stack_word(e->step, *ret, ret);
}

bool step_by_expressions(struct step *step)
{
	AUTO(row_release) struct row row = row_find(step->binary, step->address);
	struct evaluation e = { .step = step, .row = &row };
	Dwarf_Op *ops;
	size_t count;
	uint64_t cfa, pc;
	if (!row.frame || dwarf_frame_cfa(row.frame, &ops, &count) ||
	    !evaluate(&e, ops, count, &cfa))
		return false;
	e.cfa = cfa;
	if (!recover(&e, row.return_column, &pc))
		return false;
	step->caller.known = 0;
	registers_set(&step->caller, step->arch->sp, cfa);
	registers_set(&step->caller, step->arch->pc, pc);
	step_restore_preserved(step, recover, &e);
	return true;
}
