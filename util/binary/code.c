#include "util/binary/code.h"

#include "util/binary/contents.h"
#include "util/binary/once_map.h"
#include "util/binary/part.h"
#include "util/binary/unwind/fde.h"

enum {
	LONGEST_LOOP = 256,	  /* instructions; a longer way back is not taken for a loop */
	WORTH_A_MEMO = 128 << 10, /* bytes of code */
	SIGNPOST_BYTES = INSN_MOST_BYTES + 1,
};

static bool helper_access(struct binary *binary, const struct arch *arch, uint64_t offset,
			  struct insn_access *ret)
{
	const struct symbol *symbol =
		arch->insn->helper_access ? binary_symbol(binary, offset) : nullptr;
	return symbol && arch->insn->helper_access(symbol->name, ret);
}

bool binary_is_helper(struct binary *binary, const struct arch *arch, uint64_t offset)
{
	return helper_access(binary, arch, offset, &(struct insn_access){});
}

static void adopt_helper(struct binary *binary, const struct arch *arch, struct insn *insn)
{
	uint64_t offset;
	if (insn->flow == FLOW_CALL && insn->target && arch->insn->helper_access &&
	    binary_offset(binary, insn->target, &offset))
		helper_access(binary, arch, offset, &insn->access);
}

static void decode_at(const struct code *code, size_t offset, struct insn *ret)
{
	code->arch->insn->decode(code->bytes + offset, code->size - offset, code->address + offset,
				 ret);
	if (code->binary)
		adopt_helper(code->binary, code->arch, ret);
}

struct insn code_insn(const struct code *code, uint32_t index)
{
	if (code->insns)
		return code->insns[index];
	struct insn insn;
	decode_at(code, code->links[index].offset, &insn);
	return insn;
}

uint32_t code_index(const struct code *code, uint64_t address)
{
	size_t index = PARTITION_POINT(code->count, i, code_address(code, i) < address);
	return index < code->count && code_address(code, index) == address ? index : CODE_NO_INDEX;
}

static uint32_t index_from(const struct code *code, uint32_t index, uint32_t offset)
{
	while (index < code->count && code->links[index].offset < offset)
		index++;
	return index < code->count && code->links[index].offset == offset ? index : CODE_NO_INDEX;
}

/* Each target is an offset until now. */
static void link_jumps(struct code *code)
{
	/* For each stretch of bytes, an instruction that is not after the first to start in it. */
	AUTO_FREE uint32_t *signposts =
		xcalloc(code->size / SIGNPOST_BYTES + 2, sizeof(*signposts));
	for (uint32_t i = 0; i < code->count; i++)
		signposts[code->links[i].offset / SIGNPOST_BYTES + 1] = i;
	for (uint32_t i = 0; i < code->count; i++) {
		struct code_links *from = &code->links[i];
		if (from->target != CODE_NO_INDEX)
			from->target = index_from(code, signposts[from->target / SIGNPOST_BYTES],
						  from->target);
		if (from->target == CODE_NO_INDEX)
			continue;
		struct code_links *to = &code->links[from->target];
		to->many_jumps_here = to->jump_here != CODE_NO_INDEX;
		to->jump_here = i;
	}
}

static struct code_links links_of(const struct code *code, size_t offset, struct insn_outline insn)
{
	bool jumps_within = (insn.flow == FLOW_JUMP || insn.flow == FLOW_BRANCH) && insn.target &&
			    insn.target - code->address < code->size;
	return (struct code_links){ .offset = offset,
				    .falls_through = flow_falls_through(insn.flow),
				    .target = jumps_within ? insn.target - code->address
							   : CODE_NO_INDEX,
				    .jump_here = CODE_NO_INDEX };
}

static struct code *decode(struct code code, enum code_detail detail, struct outline_memo *memo)
{
	const struct insn_ops *ops = code.arch->insn;
	VEC(struct code_links) links = {};
	VEC(struct insn) insns = {};
	vec_reserve(&links, code.size / 4 + 1);
	vec_reserve(&insns, detail == CODE_WHOLE ? links.cap : 0);
	for (size_t at = 0; at < code.size;) {
		struct insn_outline outline;
		if (detail == CODE_OUTLINE && ops->outline) {
			outline = ops->outline(memo, code.bytes + at, code.size - at,
					       code.address + at);
		} else {
			vec_reserve(&insns, 1);
			struct insn *insn = &insns.at[insns.len];
			decode_at(&code, at, insn);
			insns.len += detail == CODE_WHOLE;
			outline = (struct insn_outline){ insn->target, insn->length, insn->flow };
		}
		vec_push(&links, links_of(&code, at, outline));
		at += outline.length;
	}
	if (detail == CODE_OUTLINE)
		vec_release(&insns);
	code.count = links.len;
	code.links = xreallocarray(links.at, links.len, sizeof(*links.at));
	code.insns = insns.at;
	link_jumps(&code);
	return xmemdup(&code, sizeof(code));
}

struct code *code_decode(const struct arch *arch, const uint8_t *bytes, size_t size,
			 uint64_t address, enum code_detail detail)
{
	AUTO_FREE struct outline_memo *memo =
		size >= WORTH_A_MEMO ? xcalloc(1, sizeof(*memo)) : nullptr;
	return decode((struct code){ arch, nullptr, address, size, bytes }, detail, memo);
}

void code_free(struct code *code)
{
	if (!code)
		return;
	free(code->insns);
	free(code->links);
	free(code);
}

bool code_closes_loop(const struct code *code, uint32_t jump)
{
	uint32_t head = code->links[jump].target;
	if (jump < head || jump - head > LONGEST_LOOP)
		return false;
	for (uint32_t i = head; i < jump; i++) {
		uint32_t target = code->links[i].target;
		if (!code->links[i].falls_through && (target < head || target > jump))
			return false;
	}
	return true;
}

uint32_t code_predecessor(const struct code *code, uint32_t index)
{
	const struct code_links *here = &code->links[index];
	bool jumped_to = here->jump_here != CODE_NO_INDEX;
	uint32_t loop = CODE_NO_INDEX;
	for (uint32_t i = index; jumped_to && i <= MIN(here->jump_here, index + LONGEST_LOOP);
	     i++) {
		if (code->links[i].target != index || !code_closes_loop(code, i))
			continue;
		if (loop != CODE_NO_INDEX)
			return CODE_NO_INDEX;
		loop = i;
	}
	if (loop != CODE_NO_INDEX || !index)
		return loop;
	uint32_t only_jump = here->many_jumps_here ? CODE_NO_INDEX : here->jump_here;
	if (!here[-1].falls_through)
		return only_jump;
	if (!jumped_to)
		return index - 1;
	struct insn before = code_insn(code, index - 1);
	if (before.traits & INSN_PADDING)
		return only_jump;
	/* Far more samples follow a memory access than a taken branch. */
	return insn_touches_memory(&before) ? index - 1 : CODE_NO_INDEX;
}

uint32_t code_step_back(const struct code *code, uint32_t index)
{
	if (code_insn(code, index).access.flags & ACCESS_REPEATED)
		return index;
	uint32_t before = code_predecessor(code, index);
	if (before == CODE_NO_INDEX)
		return before;
	struct insn insn = code_insn(code, before);
	if (insn.flow == FLOW_CALL || insn.flow == FLOW_SYSTEM_CALL)
		return CODE_NO_INDEX;
	bool fused = insn.condition == CONDITION_FLAGS && before &&
		     code_insn(code, before - 1).traits & INSN_FUSES;
	return before - fused;
}

struct outlining {
	_Atomic uint64_t bytes;
	struct once made;
	struct outline_memo *memo;
};

static struct outlining *create_outlining(struct binary *binary)
{
	return xcalloc(1, sizeof(struct outlining));
}

static void destroy_outlining(struct outlining *outlining)
{
	free(outlining->memo);
	free(outlining);
}

DEFINE_BINARY_PART(outlining_of, struct outlining, create_outlining, destroy_outlining)

/* null until the binary has had enough code outlined to repay the memory. */
static struct outline_memo *memo_for(struct binary *binary, uint64_t size)
{
	struct outlining *outlining = outlining_of(binary);
	if (atomic_fetch_add(&outlining->bytes, size) + size < WORTH_A_MEMO)
		return nullptr;
	if (once_begin(&outlining->made)) {
		outlining->memo = xcalloc(1, sizeof(*outlining->memo));
		once_end(&outlining->made);
	}
	return outlining->memo;
}

static struct code *decode_range(struct binary *binary, uint64_t address, uint64_t size,
				 enum code_detail detail)
{
	const struct arch *arch = arch_by_elf_machine(binary_machine(binary));
	struct cursor bytes = binary_bytes(binary, address);
	size = MIN(size, bytes.left);
	if (!arch || !arch->insn || !size || size > CODE_MOST_BYTES)
		return nullptr;
	return decode((struct code){ arch, binary, address, size, bytes.at }, detail,
		      detail == CODE_OUTLINE && arch->insn->outline ? memo_for(binary, size)
								    : nullptr);
}

struct code *binary_decode_range(struct binary *binary, uint64_t address, uint64_t size)
{
	return decode_range(binary, address, size, CODE_WHOLE);
}

bool binary_function_bounds(struct binary *binary, uint64_t offset, uint64_t *address,
			    uint64_t *size)
{
	/* The kernel's symbols are slow to load, and of no use without its bytes. */
	if (binary_machine(binary) == EM_NONE || !binary_address(binary, offset, address))
		return false;
	const struct symbol *symbol = binary_symbol(binary, offset);
	if (symbol && offset - symbol->start < symbol->size) {
		*address -= offset - symbol->start;
		*size = symbol->size;
		return true;
	}
	struct fde fde;
	if (!binary_fde(binary, *address, &fde))
		return false;
	*address = fde.start;
	*size = fde.end - fde.start;
	return true;
}

static void free_outline(void *code)
{
	code_free(code);
}

static struct once_map *create_outlines(struct binary *binary)
{
	return once_map_create(2, free_outline);
}

DEFINE_BINARY_PART(outlines_of, struct once_map, create_outlines, once_map_destroy)

const struct code *binary_code(struct binary *binary, uint64_t offset)
{
	uint64_t address, size;
	if (!binary_function_bounds(binary, offset, &address, &size))
		return nullptr;
	struct once_slot *slot = once_map_slot(outlines_of(binary), KEY(address, size));
	if (once_begin(&slot->made)) {
		slot->value = decode_range(binary, address, size, CODE_OUTLINE);
		once_end(&slot->made);
	}
	return slot->value;
}
