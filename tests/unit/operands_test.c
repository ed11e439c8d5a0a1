/* Stepping back from a sample, and the addresses that its registers prove. */
#include "tests/unit/unit.h"

#include "arch/x86/regs.h"
#include "util/binary/operands.h"

enum {
	LINKED = 0x1000,
	BIAS = 0x500000,
	ZERO_FLAG = 1 << 6,
};

#define X86(bytes)                                                                                 \
	code_decode(&arch_x86, (const uint8_t *)(bytes), sizeof(bytes) - 1, LINKED, CODE_OUTLINE)
#define ARM64(...)                                                                                 \
	code_decode(&arch_arm64, (const uint8_t *)(const uint32_t[]){ __VA_ARGS__ },               \
		    sizeof((const uint32_t[]){ __VA_ARGS__ }), LINKED, CODE_OUTLINE)
#define CODE AUTO(code_drop) struct code *

/* Register n holds (n + 1) * 0x10000. */
static struct registers sampled_registers(uint64_t x86_flags)
{
	struct registers registers = { .known = UINT64_MAX, .load_bias = BIAS };
	for (unsigned int reg = 0; reg < ARCH_MAX_REGS; reg++)
		registers.values[reg] = (reg + 1) * 0x10000;
	registers.values[X86_FLAGS] = x86_flags;
	return registers;
}

static uint64_t value_of(unsigned int reg)
{
	return sampled_registers(0).values[reg];
}

static uint64_t blamed_address(const struct code *code, uint32_t sampled)
{
	struct recipe recipes[MOST_BEHIND];
	AUTO(code_notes_release) struct code_notes notes = {};
	assert_true(recipes_behind(code, sampled, &notes, recipes));
	assert_int_equal(recipes->insn, code_step_back(code, sampled));
	struct registers registers = sampled_registers(0);
	return recipe_address(recipes, &registers);
}

static struct operands_ahead ahead_of(const struct code *code, uint32_t sampled, uint64_t flags)
{
	AUTO(code_notes_release) struct code_notes notes = {};
	struct registers registers = sampled_registers(flags);
	struct operands_ahead ahead;
	operands_look_ahead(code, sampled, &registers, &notes, &ahead);
	return ahead;
}

static void blames_the_instruction_before(void **state)
{
	/* mov rax,[rdi]; mov rdx,[rsi]; call; cmp [rdi],eax; je +0x10; nop; rep stosb; ret */
	CODE code = X86("\x48\x8b\x07\x48\x8b\x16\xe8\0\1\0\0\x39\x07\x74\x10\x90\xf3\xaa\xc3");
	assert_int_equal(code_step_back(code, 0), CODE_NO_INDEX);
	assert_int_equal(code_step_back(code, 1), 0);
	assert_int_equal(code_step_back(code, 3), CODE_NO_INDEX);
	assert_int_equal(code_step_back(code, 5), 3);
	assert_int_equal(code_step_back(code, 6), 6);
	assert_int_equal(code_index(code, LINKED + 1), CODE_NO_INDEX);
}

static void follows_the_likelier_way_in(void **state)
{
	/* mov rax,[rsi]; 1: cmp [rdi],eax; je 1b; ret */
	CODE loop = X86("\x48\x8b\x06\x39\x07\x74\xfc\xc3");
	assert_int_equal(code_step_back(loop, 1), 1);
	/* cmp [rdi],eax; je 1f; inc eax; 1: ret */
	CODE join = X86("\x39\x07\x74\x02\xff\xc0\xc3");
	assert_int_equal(code_step_back(join, 3), CODE_NO_INDEX);
	/* cmp [rdi],eax; je 1f; ret; 1: ret */
	CODE jump = X86("\x39\x07\x74\x01\xc3\xc3");
	assert_int_equal(code_step_back(jump, 3), 0);
}

static void recovers_overwritten_addresses(void **state)
{
	CODE lost = X86("\x48\x8b\x45\xf8\x48\x8b\x00\xc3"); /* mov rax,[rbp-8]; mov rax,[rax] */
	assert_int_equal(blamed_address(lost, 2), 0);
	/* lea rax,[rdi+rsi*8]; mov rax,[rax+8] */
	CODE computed = X86("\x48\x8d\x04\xf7\x48\x8b\x40\x08\xc3");
	assert_int_equal(blamed_address(computed, 2), value_of(X86_DI) + 8 * value_of(X86_SI) + 8);
	CODE copied = X86("\x48\x89\xc3\x48\x8b\x00\xc3"); /* mov rbx,rax; mov rax,[rax] */
	assert_int_equal(blamed_address(copied, 2), value_of(X86_BX));
	/* lea rax,[rdi]; xor edi,edi; mov rax,[rax] */
	CODE spoiled = X86("\x48\x8d\x07\x31\xff\x48\x8b\x00\xc3");
	assert_int_equal(blamed_address(spoiled, 3), 0);
	CODE global = ARM64(0xb0000000, 0xf9400400, 0xd65f03c0); /* adrp x0,+1; ldr x0,[x0,#8] */
	assert_int_equal(blamed_address(global, 2), BIAS + LINKED + 0x1008);
	CODE stepped = ARM64(0xf8410441, 0xd65f03c0); /* ldr x1,[x2],#16 */
	assert_int_equal(blamed_address(stepped, 1), value_of(2) - 16);
}

/* push rbp; mov rbp,rsp; mov [rbp-24],rdi */
#define SPILL "\x55\x48\x89\xe5\x48\x89\x7d\xe8"
/* mov rax,[rbp-24]; mov rax,[rax+8] */
#define RELOAD "\x48\x8b\x45\xe8\x48\x8b\x40\x08"
/* SPILL; 1: RELOAD; four bytes; jne 1b; ret */
#define LOOP_WITH(bytes) X86(SPILL RELOAD bytes "\x75\xf2\xc3")

static void finds_a_spilled_argument_in_its_register(void **state)
{
	CODE loop = LOOP_WITH("\x48\x01\x45\xf0"); /* add [rbp-16],rax */
	assert_int_equal(blamed_address(loop, 5), value_of(X86_DI) + 8);
	struct operands_ahead ahead = ahead_of(loop, 3, 0);
	assert_int_equal(ahead.at[1].insn, 4);
	assert_int_equal(ahead.at[1].address, value_of(X86_DI) + 8);
	CODE later_call = X86(SPILL RELOAD "\x31\xff\xe8\0\1\0\0\xc3"); /* xor edi,edi; call */
	assert_int_equal(blamed_address(later_call, 5), value_of(X86_DI) + 8);
	/* mov [rbp-32],rsi; mov rax,[rbp-32]; mov [rbp-24],rax */
	CODE copied = X86("\x55\x48\x89\xe5\x48\x89\x75\xe0\x48\x8b\x45\xe0\x48\x89\x45\xe8" RELOAD
			  "\xc3");
	assert_int_equal(blamed_address(copied, 7), value_of(X86_SI) + 8);
}

static void doubts_a_spill_that_may_have_changed(void **state)
{
	struct code *const doubted[] = {
		LOOP_WITH("\x48\x89\x45\xe8"),	      /* mov [rbp-24],rax: a walk along a list */
		LOOP_WITH("\xc6\x45\xef\x00"),	      /* mov byte [rbp-17],0 */
		LOOP_WITH("\x0f\x11\x45\xe0"),	      /* movups [rbp-32],xmm0 */
		LOOP_WITH("\x89\x44\x0d\xc0"),	      /* mov [rbp+rcx-64],eax */
		LOOP_WITH("\x89\x44\x24\xe8"),	      /* mov [rsp-24],eax */
		LOOP_WITH("\x48\x8d\x4d\xe8"),	      /* lea rcx,[rbp-24] */
		LOOP_WITH("\x48\x89\x6e\x08"),	      /* mov [rsi+8],rbp */
		LOOP_WITH("\x48\x83\xc7\x08"),	      /* add rdi,8 */
		LOOP_WITH("\x48\x8b\x6e\x08"),	      /* mov rbp,[rsi+8] */
		LOOP_WITH("\xff\xd0\x90\x90"),	      /* call rax */
		LOOP_WITH("\x74\x40\x90\x90"),	      /* je, to a part elsewhere */
		X86(SPILL RELOAD "\x31\xff\xff\xe1"), /* xor edi,edi; jmp rcx */
		X86("\x55\x48\x89\xf5\x48\x89\x7d\xe8" RELOAD "\xc3"), /* mov rbp,rsi: no frame */
		X86("\x48\x89\xe5\x74\x04\x48\x89\x7d\xe8" RELOAD "\xc3"), /* je over the spill */
		X86(SPILL RELOAD "\xe8\0\0\0\0\xc3"),			   /* call 1f; 1: ret */
		X86(SPILL RELOAD "\x06"),				   /* no instruction */
		/* mov rbp,rsp; mov [rbp-24],rdi; ret; then what only an exception reaches */
		X86("\x48\x89\xe5\x48\x89\x7d\xe8\xc3" RELOAD "\xc3"),
		/* mov rcx,rsp, before the frame is made */
		X86("\x48\x89\xe1\x48\x89\xe5\x48\x89\x7d\xe8" RELOAD "\xc3"),
	};
	for (size_t i = 0; i < ARRAY_LEN(doubted); i++) {
		CODE code = doubted[i];
		assert_int_equal(blamed_address(code, 5), 0);
		struct operands_ahead ahead = ahead_of(code, 3, 0);
		for (unsigned int n = 0; n < ahead.count; n++)
			assert_int_not_equal(ahead.at[n].insn, 4);
	}
}

static void looks_ahead_only_where_control_goes(void **state)
{
	/* jne 1f; mov [rdi],eax; 1: add rsi,8; mov [rsi],eax; ret */
	CODE code = X86("\x75\x02\x89\x07\x48\x83\xc6\x08\x89\x06\xc3");
	struct operands_ahead ahead = ahead_of(code, 0, ZERO_FLAG);
	assert_int_equal(ahead.near, 2);
	assert_int_equal(ahead.at[1].address, value_of(X86_SI) + 8);
	ahead = ahead_of(code, 0, 0);
	assert_int_equal(ahead.near, 1);
	assert_int_equal(ahead.at[0].insn, 3);
	/* imul eax,eax; test eax,eax; jne 1f; mov [rdi],eax; 1: ret */
	CODE undecided = X86("\x0f\xaf\xc0\x85\xc0\x75\x02\x89\x07\xc3");
	assert_int_equal(ahead_of(undecided, 0, ZERO_FLAG).count, 0);
}

static void counts_a_loop_down(void **state)
{
	/* 1: sub eax,0x8000; jne 1b; mov [rdi],eax; ret. eax is 0x10000. */
	CODE soon = X86("\x2d\x00\x80\0\0\x75\xf9\x89\x07\xc3");
	assert_int_equal(ahead_of(soon, 0, 0).near, 1);
	CODE late = X86("\x83\xe8\x01\x75\xfb\x89\x07\xc3"); /* the same, by 1 */
	assert_int_equal(ahead_of(late, 0, 0).count, 0);
	/* inc eax; jb 1f; mov [rdi],eax; 1: ret. inc leaves the carry as it was. */
	CODE carry = X86("\xff\xc0\x72\x02\x89\x07\xc3");
	assert_int_equal(ahead_of(carry, 0, 0).count, 0);
	/* cmp x0,x1; b.lo or b.hi over str xzr,[x2] */
	CODE lower = ARM64(0xeb01001f, 0x54000043, 0xf900005f, 0xd65f03c0);
	assert_int_equal(ahead_of(lower, 0, 0).count, 0);
	CODE higher = ARM64(0xeb01001f, 0x54000048, 0xf900005f, 0xd65f03c0);
	assert_int_equal(ahead_of(higher, 0, 0).near, 1);
}

static void does_not_run_past_the_end_of_a_loop(void **state)
{
	/* 1: mov [rdi],eax; mov [rdx],eax; add rdi,4; cmp di,si; jne 1b; mov [rbx],eax; ret */
	CODE code = X86("\x89\x07\x89\x02\x48\x83\xc7\x04\x66\x39\xf7\x75\xf3\x89\x03\xc3");
	struct operands_ahead ahead = ahead_of(code, 2, 0);
	assert_int_equal(ahead.count, 2);
	assert_int_equal(ahead.near, 1);
	assert_int_equal(ahead.at[0].address, value_of(X86_DX));
	assert_int_equal(ahead.at[1].address, value_of(X86_BX));
	/* 1: mov [rdi],eax; 2: dec cl; je 1b; jmp 2b. The store is the rare way. */
	CODE rare = X86("\x89\x07\xfe\xc9\x74\xfa\xeb\xfa");
	assert_int_equal(ahead_of(rare, 1, 0).near, 0);
}

#ifdef __x86_64__
/* Runs one instruction's worth of this CPU, to see what each condition code means. */
#define CONDITION_HOLDS(name, a, b, flags)                                                         \
	({                                                                                         \
		bool result;                                                                       \
		__asm__("lea -128(%%rsp), %%rsp; cmp %3, %2; pushf; set" name                      \
			" %0; pop %1; lea 128(%%rsp), %%rsp"                                       \
			: "=&r"(result), "=&r"(flags)                                              \
			: "r"(a), "r"(b)                                                           \
			: "cc");                                                                   \
		result;                                                                            \
	})

static void conditions_are_the_processors(void **state)
{
	for (uint64_t seed = 0; seed < 2000;) {
		int32_t a = next_random(&seed) & 0xc0000003, b = next_random(&seed) & 0xc0000003;
		uint64_t flags;
		const bool holds[] = {
			CONDITION_HOLDS("o", a, b, flags), CONDITION_HOLDS("b", a, b, flags),
			CONDITION_HOLDS("e", a, b, flags), CONDITION_HOLDS("be", a, b, flags),
			CONDITION_HOLDS("s", a, b, flags), CONDITION_HOLDS("p", a, b, flags),
			CONDITION_HOLDS("l", a, b, flags), CONDITION_HOLDS("le", a, b, flags),
		};
		for (uint8_t code = 0; code < 16; code++)
			assert_int_equal(arch_x86.insn->flags_satisfy(flags, code),
					 holds[code / 2] != (code & 1));
		struct insn_flags worked_out =
			insn_compared(&(struct insn_compare){ .size = 4 }, a, b);
		assert_int_equal(arch_x86.insn->flags_register(worked_out, false), flags & 0x8c1);
	}
}
#endif

static void arm64_constants_and_shifts_are_sums(void **state)
{
	static const struct {
		uint32_t word;
		uint64_t x0; /* from x1 = 0x20000 and x2 = 0x30000 */
	} cases[] = {
		{ 0xb200f3e0, 0x5555555555555555 }, /* mov x0, #0x5555555555555555 */
		{ 0x12800020, 0xfffffffe },	    /* mov w0, #-2 */
		{ 0xd2a00020, 0x10000 },	    /* mov x0, #0x10000 */
		{ 0xd37df020, 0x100000 },	    /* lsl x0, x1, #3 */
		{ 0x937e7c20, 0x80000 },	    /* sbfiz x0, x1, #2, #32 */
		{ 0x8b22cc20, 0x1a0000 },	    /* add x0, x1, w2, sxtw #3 */
		{ 0xcb010040, 0x10000 },	    /* sub x0, x2, x1 */
		{ 0xd1400420, 0x1f000 },	    /* sub x0, x1, #1, lsl #12 */
		{ 0x926fb840, 0x20000 },	    /* and x0, x2, #~0x1ffff */
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		CODE code = ARM64(cases[i].word, 0xf900001f); /* str xzr, [x0] */
		struct operands_ahead ahead = ahead_of(code, 0, 0);
		assert_int_equal(ahead.count, 1);
		assert_int_equal(ahead.at[0].address, cases[i].x0);
	}
}

static void any_bytes_decode(void **state)
{
	uint64_t seed = 0, bytes[32];
	for (unsigned int round = 0; round < 200; round++) {
		for (size_t i = 0; i < ARRAY_LEN(bytes); i++)
			bytes[i] = next_random(&seed);
		const struct arch *arch = architectures[round % 2];
		size_t size = sizeof(bytes) - round % 7;
		CODE code = code_decode(arch, (const uint8_t *)bytes, size, LINKED, CODE_WHOLE);
		AUTO(code_notes_release) struct code_notes notes = {};
		const struct insn *last = &code->insns[code->count - 1];
		assert_int_equal(last->address + last->length, LINKED + size);
		for (uint32_t i = 0; i < code->count; i++) {
			struct recipe recipes[MOST_BEHIND];
			for (unsigned int n = recipes_behind(code, i, &notes, recipes); n--;)
				assert_true(insn_touches_memory(&code->insns[recipes[n].insn]));
			struct registers registers = sampled_registers(round);
			struct operands_ahead ahead;
			operands_look_ahead(code, i, &registers, &notes, &ahead);
			assert_in_range(ahead.near, 0, ahead.count);
		}
	}
}

static void only_adrp_gives_a_page(void **state)
{
	CODE code = ARM64(0x10008000 /* adr x0, .+4096 */, 0xb0000000 /* adrp x0, .+4096 */);
	for (uint32_t i = 0; i < 2; i++) {
		struct insn insn = code_insn(code, i);
		assert_int_equal(insn.effects->sum.displacement, LINKED + 4096);
		assert_int_equal(insn.traits & INSN_PAGE, i ? INSN_PAGE : 0);
	}
}

static void compare_and_branch_has_a_target(void **state)
{
	/* a: cbne x8,x1,a; cbgt w3,#5,a; cbbeq w1,w2,b; cbhhi w1,w2,b; b: cblo x1,#63,a */
	CODE code = ARM64(0xf4e10008, 0x7502bfe3, 0x74c28041, 0x7442c021, 0xf57fbf81);
	const uint32_t targets[] = { 0, 0, 4, 4, 0 };
	for (uint32_t i = 0; i < ARRAY_LEN(targets); i++) {
		assert_int_equal(code_insn(code, i).flow, FLOW_BRANCH);
		assert_int_equal(code->links[i].target, targets[i]);
	}
}

static void an_outline_has_the_same_links(void **state)
{
	/* So much code that its outline remembers the kinds of instruction. */
	uint64_t seed = 1, bytes[32768];
	for (size_t i = 0; i < ARRAY_LEN(bytes); i++)
		bytes[i] = next_random(&seed);
	for (const struct arch *const *arch = architectures; *arch; arch++) {
		CODE whole = code_decode(*arch, (const uint8_t *)bytes, sizeof(bytes), LINKED,
					 CODE_WHOLE);
		CODE outline = code_decode(*arch, (const uint8_t *)bytes, sizeof(bytes), LINKED,
					   CODE_OUTLINE);
		assert_int_equal(outline->count, whole->count);
		for (uint32_t i = 0; i < whole->count; i++) {
			assert_int_equal(code_address(outline, i), whole->insns[i].address);
			assert_int_equal(outline->links[i].falls_through,
					 insn_falls_through(&whole->insns[i]));
			assert_int_equal(outline->links[i].target, whole->links[i].target);
			assert_int_equal(code_step_back(outline, i), code_step_back(whole, i));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(blames_the_instruction_before),
		cmocka_unit_test(follows_the_likelier_way_in),
		cmocka_unit_test(recovers_overwritten_addresses),
		cmocka_unit_test(finds_a_spilled_argument_in_its_register),
		cmocka_unit_test(doubts_a_spill_that_may_have_changed),
		cmocka_unit_test(looks_ahead_only_where_control_goes),
		cmocka_unit_test(counts_a_loop_down),
		cmocka_unit_test(does_not_run_past_the_end_of_a_loop),
#ifdef __x86_64__
		cmocka_unit_test(conditions_are_the_processors),
#endif
		cmocka_unit_test(arm64_constants_and_shifts_are_sums),
		cmocka_unit_test(any_bytes_decode),
		cmocka_unit_test(only_adrp_gives_a_page),
		cmocka_unit_test(compare_and_branch_has_a_target),
		cmocka_unit_test(an_outline_has_the_same_links),
	};
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
