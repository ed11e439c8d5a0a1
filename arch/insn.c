#include "arch/insn.h"

#include <stdckdint.h>

void insn_reset(struct insn *insn, uint64_t address, uint8_t length)
{
	static const struct insn blank = {
		.access = { .address = INSN_SUM(ARCH_NO_REG, 0),
			    .loaded = { ARCH_NO_REG, ARCH_NO_REG },
			    .stored = { ARCH_NO_REG, ARCH_NO_REG } },
		.effects = { { INSN_SUM(ARCH_NO_REG, 0), OP_NONE, ARCH_NO_REG, ARCH_NO_REG },
			     { INSN_SUM(ARCH_NO_REG, 0), OP_NONE, ARCH_NO_REG, ARCH_NO_REG } },
		.target_reg = ARCH_NO_REG,
		.tested = ARCH_NO_REG,
		.vector_written = ARCH_NO_REG,
	};
	*insn = blank;
	insn->address = address;
	insn->length = length;
}

void insn_add_effect(struct insn *insn, enum insn_op op, uint8_t dest, uint8_t size,
		     struct insn_sum sum, uint8_t other)
{
	if (dest == ARCH_NO_REG)
		return;
	insn->writes |= REG_BIT(dest);
	insn->effects[insn->effects[0].op != OP_NONE] =
		(struct insn_effect){ sum, op, dest, other, size };
}

struct insn_flags insn_compared(const struct insn_compare *compare, uint64_t left, uint64_t right)
{
	unsigned int unused = 64 - 8 * compare->size;
	int64_t a = left << unused, b = right << unused, result = a & b;
	bool overflow = !compare->masks && ckd_sub(&result, a, b);
	return (struct insn_flags){ !result, result < 0, overflow,
				    !compare->masks && (uint64_t)a < (uint64_t)b };
}
