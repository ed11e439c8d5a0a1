/*
 * usage: check_unwinder FILE
 * Unwinds each saved stack three times: as perch does, as perch does on a host of the other
 * architecture, and with libunwind alone, from the linker's own search table. Prints the totals.
 */
#include <libunwind.h>

#include "arch/frames.h"
#include "util/binary/contents.h"
#include "util/profile/code_map.h"
#include "util/profile/scan.h"

extern int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *,
					      unw_proc_info_t *, int, void *);

struct check {
	struct arch foreign_arch; /* the host's table at another address */
	struct unwinder *native, *foreign;
	unw_addr_space_t space;
	uint64_t stacks, frames, differing;

	const struct sample *sample;
	struct task_code code;
	struct stack_copy stack;
	/* The binary whose tables libunwind is reading, and where it is loaded. */
	struct binary *binary;
	uint64_t slide;
};

static int find_table(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info, int need,
		      void *argument)
{
	struct check *check = argument;
	struct code_place place;
	struct section header;
	uint64_t address;
	if (!task_code_locate(&check->code.map, ip, &place) ||
	    !binary_address(place.binary, place.offset, &address) ||
	    !binary_section(place.binary, ".eh_frame_hdr", &header))
		return -UNW_EINVAL;
	check->binary = place.binary;
	check->slide = ip - address;
	unw_word_t base = header.address + check->slide;
	unw_dyn_info_t table = {
		.end_ip = UINT64_MAX,
		.format = UNW_INFO_FORMAT_REMOTE_TABLE,
		.u.rti = { .segbase = base,
			   .table_data = base + 12,
			   .table_len = load_u32(header.bytes + 8) },
	};
	return UNW_OBJ(dwarf_search_unwind_table)(space, ip, &table, info, need, check)
		       ? -UNW_EINVAL
		       : 0;
}

static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
		       void *argument)
{
	struct check *check = argument;
	if (stack_copy_word(&check->stack, address, value))
		return 0;
	struct cursor bytes = {};
	if (check->binary)
		bytes = binary_bytes(check->binary, address - check->slide);
	*value = 0;
	if (bytes.left)
		memcpy(value, bytes.at, MIN(bytes.left, sizeof(*value)));
	return bytes.left ? 0 : -UNW_EINVAL;
}

static int read_register(unw_addr_space_t space, unw_regnum_t reg, unw_word_t *value, int write,
			 void *argument)
{
	const struct check *check = argument;
	return sample_reg(&check->sample->user_regs, check->foreign_arch.reg_from_dwarf(reg), value)
		       ? 0
		       : -UNW_EBADREG;
}

static int no_list(unw_addr_space_t space, unw_word_t *list, void *argument)
{
	return -UNW_ENOINFO;
}

static void put_nothing(unw_addr_space_t space, unw_proc_info_t *info, void *argument)
{
}

/* True if libunwind reached the thread's first frame. */
static bool reference_stack(struct check *check, u64_vec *addresses)
{
	unw_cursor_t cursor;
	int status = unw_init_remote(&cursor, check->space, check) ? -1 : 1;
	for (unw_word_t ip; status > 0 && !unw_get_reg(&cursor, UNW_REG_IP, &ip);
	     status = unw_step(&cursor))
		vec_push(addresses, ip);
	return !status;
}

static bool agrees(struct check *check, struct unwinder *unwinder, const u64_vec *expected,
		   bool whole)
{
	AUTO_VEC u64_vec chain = {};
	bool cut = unwind(unwinder, &check->code.map, check->sample, UINT32_MAX, &chain).cut;
	size_t depth = 0;
	vec_for_each(word, &chain) {
		if (*word == PERF_CONTEXT_USER)
			continue;
		/* Where libunwind gives up, perch may go on. */
		if (depth < expected->len ? *word != expected->at[depth] : whole)
			return false;
		depth++;
	}
	return depth >= expected->len && !(whole && cut);
}

static void check_sample(void *context, struct scanner *scanner, const struct sample *sample)
{
	struct check *check = context;
	check->sample = sample;
	check->code = task_code(scanner->profile->machine, scanner->task);
	check->stack = (struct stack_copy){ sample->stack.at, 0, sample->stack.left };
	if (!sample_reg(&sample->user_regs, check->foreign_arch.sp, &check->stack.start))
		return;
	AUTO_VEC u64_vec expected = {};
	bool whole = reference_stack(check, &expected);
	check->stacks += whole;
	check->frames += expected.len;
	if (agrees(check, check->native, &expected, whole) &&
	    agrees(check, check->foreign, &expected, whole))
		return;
	check->differing++;
	printf("differs at offset %#lx, ip %#lx\n", scanner->position, sample->ip);
}

static struct error *check_file(const char *path, struct check *check)
{
	AUTO(profile_drop) struct profile *profile = nullptr;
	TRY(profile_open(&(struct profile_options){ .input = path }, &profile));
	return profile_scan(profile, &(struct visitor){ .context = check, .sample = check_sample });
}

int main(int argc, char **argv)
{
	setenv("PERCH_THREADS", "1", true);
	unw_accessors_t accessors = { find_table, put_nothing, no_list, read_memory,
				      read_register };
	struct check check = { .foreign_arch = *arch_host(),
			       .space = unw_create_addr_space(&accessors, 0) };
	check.native = unwinder_create(arch_host());
	check.foreign = unwinder_create(&check.foreign_arch);
	unw_set_caching_policy(check.space, UNW_CACHE_NONE);

	AUTO(error_drop) struct error *error = check_file(argv[1], &check);
	if (error)
		notice("%s", error->message);
	printf("%lu whole stacks, %lu frames, %lu differ\n", check.stacks, check.frames,
	       check.differing);
	unwinder_destroy(check.native);
	unwinder_destroy(check.foreign);
	unw_destroy_addr_space(check.space);
	return error || check.differing;
}
