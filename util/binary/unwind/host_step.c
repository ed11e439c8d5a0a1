/*
 * One step with libunwind. It sees the binary at the addresses that it was linked for, and a
 * search table that holds only the entry in question.
 */
#include <dwarf.h>
#include <libunwind.h>

#include "util/base/alloc.h"
#include "util/binary/unwind/fde.h"
#include "util/binary/unwind/step.h"

/* Exported for remote unwinders, but in no header. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
extern int search_unwind_table(unw_addr_space_t space, unw_word_t ip, unw_dyn_info_t *table,
			       unw_proc_info_t *info, int need_unwind_info, void *argument);

#define SEARCH_TABLE_ADDRESS ((unw_word_t) - 4096)

struct host_stepper {
	const struct arch *arch;
	unw_addr_space_t space;
	/* Of the step in hand. */
	struct step *step;
	struct fde fde;
	unw_cursor_t cursor;
};

static int find_proc_info(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info,
			  int need_unwind_info, void *argument)
{
	const struct host_stepper *stepper = argument;
	unw_dyn_info_t table = {
		.start_ip = stepper->fde.start,
		.end_ip = stepper->fde.end,
		.format = UNW_INFO_FORMAT_REMOTE_TABLE,
		.u.rti = { .segbase = stepper->fde.start,
			   .table_data = SEARCH_TABLE_ADDRESS,
			   .table_len = 1 },
	};
	if (ip < table.start_ip || ip >= table.end_ip)
		return -UNW_EINVAL;
	/* "No information" would make libunwind guess. */
	return search_unwind_table(space, ip, &table, info, need_unwind_info, argument)
		       ? -UNW_EINVAL
		       : 0;
}

static void put_unwind_info(unw_addr_space_t space, unw_proc_info_t *info, void *argument)
{
}

static int no_dynamic_info(unw_addr_space_t space, unw_word_t *list, void *argument)
{
	return -UNW_ENOINFO;
}

static int access_mem(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
		      void *argument)
{
	struct host_stepper *stepper = argument;
	if (address == SEARCH_TABLE_ADDRESS) {
		*value = (stepper->fde.entry - stepper->fde.start) << 32;
		return 0;
	}
	if (stack_copy_word(stepper->step->stack, address, value))
		return 0;
	/* Whole words are read, also at the end of a segment. */
	struct cursor bytes = binary_bytes(stepper->step->binary, address);
	if (!bytes.left) {
		stepper->step->missed = address;
		return -UNW_EINVAL;
	}
	*value = 0;
	memcpy(value, bytes.at, bytes.left < sizeof(*value) ? bytes.left : sizeof(*value));
	return 0;
}

/* On both architectures, libunwind numbers the integer registers as DWARF does. */
static int access_reg(unw_addr_space_t space, unw_regnum_t reg, unw_word_t *value, int write,
		      void *argument)
{
	struct host_stepper *stepper = argument;
	return step_register(stepper->step, reg, value) ? 0 : -UNW_EBADREG;
}

static int no_fp_registers(unw_addr_space_t space, unw_regnum_t reg, unw_fpreg_t *value, int write,
			   void *argument)
{
	return -UNW_EBADREG;
}

struct host_stepper *host_stepper_create(void)
{
	unw_accessors_t accessors = {
		.find_proc_info = find_proc_info,
		.put_unwind_info = put_unwind_info,
		.get_dyn_info_list_addr = no_dynamic_info,
		.access_mem = access_mem,
		.access_reg = access_reg,
		.access_fpreg = no_fp_registers,
	};
	struct host_stepper *stepper = xcalloc(1, sizeof(*stepper));
	stepper->arch = arch_host();
	stepper->space = unw_create_addr_space(&accessors, 0);
	if (!stepper->space)
		out_of_memory();
	/* Its cache goes by address, which binaries share here. */
	unw_set_caching_policy(stepper->space, UNW_CACHE_NONE);
	return stepper;
}

void host_stepper_destroy(struct host_stepper *stepper)
{
	if (stepper)
		unw_destroy_addr_space(stepper->space);
	free(stepper);
}

static bool recover(void *context, unsigned int dwarf_reg, uint64_t *ret)
{
	return !unw_get_reg(context, (unw_regnum_t)dwarf_reg, ret);
}

/* libunwind 1.6 takes this operation for SPARC's, which has the same number. */
static bool may_sign_return_address(const struct step *step, const struct fde *fde)
{
	if (step->arch->frames->address_mask == UINT64_MAX)
		return false;
	struct cursor bytes = binary_bytes(step->binary, fde->entry);
	struct cursor entry = cursor_split(&bytes, cursor_u32(&bytes));
	return entry.left && memchr(entry.at, DW_CFA_AARCH64_negate_ra_state, entry.left);
}

bool step_by_libunwind(struct host_stepper *stepper, struct step *step)
{
	if (step->arch != stepper->arch ||
	    !binary_fde(step->binary, step->address, &stepper->fde) ||
	    may_sign_return_address(step, &stepper->fde))
		return false;
	stepper->step = step;
	unw_cursor_t *cursor = &stepper->cursor;
	unw_word_t pc, sp;
	if (unw_init_remote(cursor, stepper->space, stepper) || unw_step(cursor) <= 0 ||
	    unw_get_reg(cursor, UNW_REG_IP, &pc) || unw_get_reg(cursor, UNW_REG_SP, &sp))
		return false;
	step->caller.known = 0;
	registers_set(&step->caller, step->arch->sp, sp);
	registers_set(&step->caller, step->arch->pc, pc);
	step_restore_preserved(step, recover, cursor);
	return true;
}
