/*
 * The small instruction form that each architecture produces, so that type inference and the
 * analysis of timer samples are written once. It describes the integer registers, numbered as
 * perf events number them, one memory operand, and where control goes. Whatever it cannot
 * express shows only in `writes`.
 *
 * A register field is ARCH_NO_REG for none, and for a vector, mask or zero register.
 */
#pragma once

#include "arch/arch.h"
#include "util/base/text.h"

#define REG_BIT(reg) (UINT64_C(1) << (reg))

/* What a sum starts from, besides its registers. */
enum insn_origin {
	ORIGIN_NONE,
	ORIGIN_PC,	/* pc-relative and resolved: the displacement is the address itself */
	ORIGIN_THREAD,	/* the thread pointer: fs, tpidr_el0 */
	ORIGIN_PER_CPU, /* the kernel's per-CPU base: gs, tpidr_el1 and tpidr_el2 */
};

/* Which part of the index register counts. */
enum insn_extend {
	EXTEND_NONE,
	EXTEND_U8,
	EXTEND_U16,
	EXTEND_U32,
	EXTEND_S8,
	EXTEND_S16,
	EXTEND_S32,
};

/* origin + base + extend(index) * scale + displacement, of the registers before the instruction. */
struct insn_sum {
	int64_t displacement;
	int32_t scale; /* a factor, not a shift; negative to subtract */
	uint8_t base, index;
	enum insn_extend extend : 8;
	enum insn_origin origin : 8;
};

enum insn_op {
	OP_NONE,
	/*
	 * dest = sum. Moves (a base alone), extensions (an index alone), constants, lea, adr, adrp,
	 * add, sub, inc, dec, neg, left shifts and products by a constant, `xor r, r`, mrs of a
	 * thread pointer, and the change that push, pop or writeback makes to a base register.
	 */
	OP_SUM,
	OP_PRODUCT, /* dest = sum.base + sum.index * other * sum.scale: mul, madd, smaddl, msub */
	OP_AND,	    /* dest = sum.base & sum.displacement */
	OP_OR,	    /* dest = sum.base | sum.displacement */
	OP_SELECT,  /* dest = sum.base or `other`, by a condition; ARCH_NO_REG is zero */
	OP_ADD_LOADED,	  /* dest = dest + what the access loads: add r, [m] */
	OP_SELECT_LOADED, /* dest = dest or what the access loads: cmov r, [m] */
	OP_SCALE_LOADED,  /* dest = what the access loads * sum.displacement: imul r, [m], 24 */
	OP_FROM_VECTOR,	  /* dest = the first 8 bytes of the vector register numbered `other` */
	/*
	 * dest is a number and not a pointer: right shifts, division, bit counts and extracts, set
	 * on condition, and, or and xor of two registers, conversion from floating point.
	 */
	OP_NUMBER,
};

/* All effects of an instruction read the registers as they were before it. */
struct insn_effect {
	struct insn_sum sum;
	enum insn_op op : 8;
	uint8_t dest, other;
	uint8_t size; /* bytes of dest that are computed; with 4, the rest become zero */
};

enum insn_access_flags {
	ACCESS_LOAD = 1 << 0,
	ACCESS_STORE = 1 << 1,	   /* with ACCESS_LOAD for a read-modify-write */
	ACCESS_ATOMIC = 1 << 2,	   /* lock, xchg, LSE, exclusives; not a plain acquire or release */
	ACCESS_VECTOR = 1 << 3,	   /* to or from a vector or floating-point register */
	ACCESS_STACK = 1 << 4,	   /* implied by push, pop, call, ret, enter or leave */
	ACCESS_PREFETCH = 1 << 5,  /* a hint: neither a load nor a store */
	ACCESS_SCATTERED = 1 << 6, /* a vector or the vector length has a part in the address */
	ACCESS_REPEATED = 1 << 7,  /* a string instruction or a block copy: `size` is one step */
	ACCESS_SIGNED = 1 << 8,	   /* the load extends the sign */
	ACCESS_PAIR = 1 << 9,	   /* two registers, of size / 2 bytes each */
	ACCESS_FLOAT = 1 << 10,	   /* known to be of one floating-point number */
	ACCESS_VECTOR_MOVE = 1 << 11, /* loads 8 bytes or more, unchanged, into `vector_written` */
};

/* The memory operand. Where there are two (push [m], call [m], movs), the explicit or first one. */
struct insn_access {
	struct insn_sum address; /* of the first byte: after a pre-index, before a post-index */
	uint16_t flags;		 /* enum insn_access_flags; 0 if there is no access (lea, nop) */
	uint16_t size;		 /* in all; 0 if only the hardware knows (SVE, xsave) */
	/*
	 * The registers that receive what memory held, and those whose value memory receives, with
	 * no arithmetic but extension: mov, movzx, pop, ldr, ldp; both for xchg, swp and cas. The
	 * second of each is for a pair.
	 */
	uint8_t loaded[2], stored[2];
};

enum insn_flow {
	FLOW_NEXT,
	FLOW_JUMP,
	FLOW_BRANCH, /* to the target or to the next instruction */
	FLOW_CALL,
	FLOW_RETURN,
	FLOW_SYSTEM_CALL,
	FLOW_STOP, /* ud2, hlt, int3, brk, udf, and bytes that do not decode */
};

/* When a branch is taken. */
enum insn_condition {
	CONDITION_NONE,
	CONDITION_FLAGS,     /* `condition_code` holds: see insn_ops.flags_satisfy */
	CONDITION_ZERO,	     /* `tested` & `tested_mask` is zero: cbz, tbz, jrcxz */
	CONDITION_NOT_ZERO,  /* cbnz, tbnz */
	CONDITION_UNDECIDED, /* loop, xbegin, cbne */
};

/* How an instruction sets the flags, where that follows from registers and a constant. */
struct insn_compare {
	int64_t constant; /* stands for `right` if that is ARCH_NO_REG */
	uint8_t left, right;
	uint8_t size; /* 4 or 8; 0 if it is not described */
	bool masks;   /* by left & right; else by left - right */
	/* It is really an addition, or a step that leaves the carry alone. */
	bool carry_differs;
};

/* The flags after a subtraction. */
struct insn_flags {
	bool zero, negative, overflow, borrow;
	bool parity; /* never worked out */
};

enum insn_traits {
	INSN_SETS_FLAGS = 1 << 0,
	INSN_FUSES = 1 << 1,   /* can retire as one with a conditional branch that follows it */
	INSN_PADDING = 1 << 2, /* a nop of any length, or int3 */
	INSN_BARRIER = 1 << 3, /* a fence, pause or yield: slow, with no operand to blame */
	INSN_INVALID = 1 << 4, /* did not decode; the length is the least that there can be */
	INSN_PAGE = 1 << 5,    /* its result is only the page of what is meant: adrp */
};

enum {
	INSN_MOST_EFFECTS = 2,
	INSN_MOST_BYTES = 15,
};

struct insn {
	uint64_t address;
	/*
	 * Every integer register that the instruction itself changes, wholly or in part, whether or
	 * not an effect or a load says how. A call's excludes what the callee changes, and neither
	 * a call nor a return lists the stack pointer.
	 */
	uint64_t writes;
	uint64_t target; /* of a direct jump, branch or call; 0 if it is indirect */
	uint64_t tested_mask;
	struct insn_compare compare;
	struct insn_access access;
	struct insn_effect effects[INSN_MOST_EFFECTS]; /* unused ones are OP_NONE, and come last */
	uint8_t length;
	uint8_t traits; /* enum insn_traits */
	enum insn_flow flow : 8;
	uint8_t target_reg; /* of an indirect jump or call; ARCH_NO_REG if it is the access's value
			     */
	enum insn_condition condition : 8;
	uint8_t condition_code; /* the architecture's own number */
	uint8_t tested;
	uint8_t vector_written; /* the number of a vector register; only x86 tells */
};

/* As much of an instruction as it takes to follow a function's jumps. */
struct insn_outline {
	uint64_t target;
	uint8_t length;
	enum insn_flow flow;
};

/* What outline() has learned: a tree of instructions' first bytes. Threads share it, from all
 * zeros. */
struct outline_memo {
	_Atomic uint32_t last_node;
	_Atomic uint16_t nodes[4096][256];
};

/* The calling convention of Linux programs. */
struct insn_abi {
	uint64_t call_clobbers; /* registers that a callee may change */
	uint8_t arguments[8];	/* integer arguments, in order */
	uint8_t argument_count;
	uint8_t result, second_result;
	uint8_t result_address;	     /* where a caller says that a large result should go */
	uint8_t return_address_size; /* what a call pushes: at entry, CFA = sp + this */
	/*
	 * Where a program's thread-local block lies. 0: it ends at the thread pointer. Otherwise it
	 * starts above it, after a control block of this size.
	 */
	uint8_t thread_block_gap;
	/* The stack guard's distance from the thread pointer or the per-CPU base; 0 if it is a
	 * global. */
	uint8_t stack_guard;
};

/* Every function may be called on any thread. */
struct insn_ops {
	/*
	 * Decodes the instruction at the start of `size` > 0 bytes. `address` is where the linker
	 * put it. Always fills `ret`, with a length of at least 1 and at most `size`.
	 */
	void (*decode)(const uint8_t *bytes, size_t size, uint64_t address, struct insn *ret);
	/* Optional: the same three facts as decode() gives, in less time. `memo` may be null. */
	struct insn_outline (*outline)(struct outline_memo *memo, const uint8_t *bytes, size_t size,
				       uint64_t address);
	/* Appends the same instruction's assembly text, in objdump's syntax. */
	void (*format)(const uint8_t *bytes, size_t size, uint64_t address, struct text *text);
	/* The same in Intel's syntax; null except for x86. */
	void (*format_intel)(const uint8_t *bytes, size_t size, uint64_t address,
			     struct text *text);
	/* Whether a flags register satisfies a condition code. */
	bool (*flags_satisfy)(uint64_t flags, uint8_t condition_code);
	/* The register that holds these flags, and says "no carry" for a mask. */
	uint64_t (*flags_register)(struct insn_flags flags, bool masks);
	/* Optional: whether a function is a compiler's stand-in for one atomic, and its access. */
	bool (*helper_access)(const char *symbol, struct insn_access *ret);
	struct insn_abi abi;
};

static inline bool insn_touches_memory(const struct insn *insn)
{
	return insn->access.flags & (ACCESS_LOAD | ACCESS_STORE);
}

static inline bool insn_leaves_function(const struct insn *insn)
{
	return insn->flow >= FLOW_CALL;
}

/* False for ARCH_NO_REG. */
static inline bool reg_is_among(uint8_t reg, uint64_t regs)
{
	return reg != ARCH_NO_REG && regs & REG_BIT(reg);
}

/* The registers that a sum reads. */
static inline uint64_t insn_sum_regs(const struct insn_sum *sum)
{
	return (sum->base == ARCH_NO_REG ? 0 : REG_BIT(sum->base)) |
	       (sum->index == ARCH_NO_REG ? 0 : REG_BIT(sum->index));
}

static inline uint64_t insn_extended(uint64_t value, enum insn_extend extend)
{
	if (extend == EXTEND_NONE)
		return value;
	unsigned int unused = 64 - (8 << (extend - EXTEND_U8) % 3);
	return extend >= EXTEND_S8 ? (uint64_t)((int64_t)(value << unused) >> unused)
				   : value << unused >> unused;
}

struct insn_flags insn_compared(const struct insn_compare *compare, uint64_t left, uint64_t right);

/* For decoders. */

#define INSN_SUM(reg, constant) { .displacement = (constant), .base = (reg), .index = ARCH_NO_REG }

static inline struct insn_sum sum_of(uint8_t base, int64_t displacement)
{
	return (struct insn_sum)INSN_SUM(base, displacement);
}

static inline struct insn_sum sum_indexed(uint8_t base, uint8_t index, enum insn_extend extend,
					  int32_t scale)
{
	if (index == ARCH_NO_REG)
		return sum_of(base, 0);
	return (struct insn_sum){ .scale = scale, .base = base, .index = index, .extend = extend };
}

/* An instruction that does nothing. */
void insn_reset(struct insn *insn, uint64_t address, uint8_t length);
/* Also notes the write. Does nothing for ARCH_NO_REG. */
void insn_add_effect(struct insn *insn, enum insn_op op, uint8_t dest, uint8_t size,
		     struct insn_sum sum, uint8_t other);
