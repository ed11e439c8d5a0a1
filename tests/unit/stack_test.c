#include "util/profile/stack.h"

#include "tests/unit/unit.h"

#define WORDS(...)                                                                                 \
	((struct words){ (const uint8_t *)KEY(__VA_ARGS__), sizeof(KEY(__VA_ARGS__)) / 8 })

#define KERNEL PERF_CONTEXT_KERNEL
#define USER PERF_CONTEXT_USER

struct input {
	struct words chain, deferred, branches;
	const struct arch *arch;
	uint32_t max_depth;
	uint16_t kernel_limit;
};

/* `expected` has k or u and the address of each frame, with ! after an exact one. */
static void check(struct input input, const char *expected, enum stack_cut cut)
{
	struct event event = { .attr = { .sample_type = PERF_SAMPLE_CALLCHAIN,
					 .sample_max_stack = input.kernel_limit } };
	if (input.branches.count) {
		event.attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
		event.attr.branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK;
	}
	struct sample sample = { .event = &event,
				 .callchain = input.chain,
				 .branches = input.branches };
	struct profile profile = { .recording = &(struct recording){ .arch = input.arch } };
	struct scanner scanner = { .profile = &profile, .deferred = input.deferred };

	struct stack_reader *reader = stack_reader_create();
	struct stack stack = stack_read(reader, &scanner, &sample, input.max_depth ?: 100);
	AUTO_TEXT struct text text = {};
	for (const struct frame *frame = stack.frames; frame < stack.frames + stack.depth; frame++)
		text_printf(&text, "%c%lx%s ", frame->mode == PERF_RECORD_MISC_USER ? 'u' : 'k',
			    frame->address, frame->is_return ? "" : "!");
	stack_reader_destroy(reader);
	assert_string_equal(text_string(&text), expected);
	assert_int_equal(stack.cut, cut);
}

static void markers_set_the_mode(void **state)
{
	check((struct input){ WORDS(KERNEL, 1, 2, USER, 3, 4) }, "k1! k2 u3! u4 ", STACK_WHOLE);
	check((struct input){ WORDS(USER, 1, 2, USER, 3, 4) }, "u1! u2 u3! u4 ", STACK_WHOLE);
	check((struct input){ WORDS(KERNEL, 1, USER) }, "k1! ", STACK_WHOLE);
	check((struct input){}, "", STACK_WHOLE);
}

static void closing_markers_give_the_cause(void **state)
{
	check((struct input){ WORDS(KERNEL, 1, USER, 2, USER) }, "k1! u2! ", STACK_CUT_COPY);
	check((struct input){ WORDS(USER, 2, USER, USER, USER) }, "u2! ", STACK_CUT_BINARY);
	check((struct input){ WORDS(USER, 2, USER, USER, USER, USER, USER, USER) }, "u2! ",
	      STACK_CUT_RULE);
}

static void junk_ends_a_chain(void **state)
{
	check((struct input){ WORDS(USER, 1, 2, UINT64_MAX, 3) }, "u1! u2 ", STACK_CUT_RULE);
}

static void a_cookie_is_no_address(void **state)
{
	struct input input = { WORDS(KERNEL, 1, CONTEXT_USER_DEFERRED, 0xc00c1e) };
	check(input, "k1! ", STACK_WHOLE);
	input.deferred = WORDS(2, 3);
	check(input, "k1! u2! u3 ", STACK_WHOLE);
}

static void branch_records_replace_the_user_part(void **state)
{
	check((struct input){ WORDS(KERNEL, 1, USER, 2, 0xbad),
			      .branches = WORDS(3, 0xa, 0, 4, 0xb, 0) },
	      "k1! u2! u3! u4! ", STACK_WHOLE);
}

static void signatures_go_from_user_addresses_only(void **state)
{
	check((struct input){ WORDS(KERNEL, 0xffff800008001000, USER, 1, 0x35aaaa00001000),
			      .arch = &arch_arm64 },
	      "kffff800008001000! u1! uaaaa00001000 ", STACK_WHOLE);
}

static void limits_cut(void **state)
{
	check((struct input){ WORDS(USER, 1, 2, 3), .max_depth = 3 }, "u1! u2 u3 ", STACK_WHOLE);
	check((struct input){ WORDS(USER, 1, 2, 3), .max_depth = 2 }, "u1! u2 ", STACK_CUT_DEPTH);
	check((struct input){ WORDS(USER, 1, 2), .kernel_limit = 2 }, "u1! u2 ", STACK_CUT_DEPTH);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(markers_set_the_mode),
		cmocka_unit_test(closing_markers_give_the_cause),
		cmocka_unit_test(junk_ends_a_chain),
		cmocka_unit_test(a_cookie_is_no_address),
		cmocka_unit_test(branch_records_replace_the_user_part),
		cmocka_unit_test(signatures_go_from_user_addresses_only),
		cmocka_unit_test(limits_cut),
	};
	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
