#include "util/binary/code.h"

#include "util/base/keymap.h"
#include "util/binary/contents.h"
#include "util/binary/part.h"
#include "util/binary/unwind/fde.h"

enum {
	LONGEST_LOOP = 256, /* instructions; a longer way back is not taken for a loop */
};

uint32_t code_index(const struct code *code, uint64_t address)
{
	size_t index = PARTITION_POINT(code->count, i, code->insns[i].address < address);
	return index < code->count && code->insns[index].address == address ? index : CODE_NO_INDEX;
}

static void link_jumps(struct code *code)
{
	code->links = xcalloc(code->count, sizeof(*code->links));
	memset(code->links, 0xff, code->count * sizeof(*code->links));
	for (uint32_t i = 0; i < code->count; i++) {
		const struct insn *insn = &code->insns[i];
		if ((insn->flow != FLOW_JUMP && insn->flow != FLOW_BRANCH) || !insn->target)
			continue;
		uint32_t target = code->links[i].target = code_index(code, insn->target);
		if (target == CODE_NO_INDEX)
			continue;
		code->links[i].next_jump = code->links[target].jump_here;
		code->links[target].jump_here = i;
	}
}

struct code *code_decode(const struct arch *arch, const uint8_t *bytes, size_t size,
			 uint64_t address)
{
	VEC(struct insn) insns = { 0 };
	vec_reserve(&insns, size / 4 + 1);
	for (size_t at = 0; at < size; at += vec_last(&insns)->length) {
		vec_reserve(&insns, 1);
		arch->insn->decode(bytes + at, size - at, address + at, &insns.at[insns.len++]);
	}
	struct code *code = xmalloc(sizeof(*code));
	*code = (struct code){ arch, address, size, bytes, insns.len, insns.at };
	link_jumps(code);
	return code;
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
		if (!insn_falls_through(&code->insns[i]) && (target < head || target > jump))
			return false;
	}
	return true;
}

uint32_t code_predecessor(const struct code *code, uint32_t index)
{
	unsigned int jumps = 0, loops = 0;
	uint32_t loop = CODE_NO_INDEX;
	for (uint32_t jump = code->links[index].jump_here; jump != CODE_NO_INDEX && loops < 2;
	     jump = code->links[jump].next_jump) {
		jumps++;
		if (code_closes_loop(code, jump)) {
			loops++;
			loop = jump;
		}
	}
	if (loops)
		return loops == 1 ? loop : CODE_NO_INDEX;
	if (!index)
		return CODE_NO_INDEX;
	const struct insn *before = &code->insns[index - 1];
	if (!insn_falls_through(before) || (jumps && before->traits & INSN_PADDING))
		return jumps == 1 ? code->links[index].jump_here : CODE_NO_INDEX;
	/* Far more samples follow a memory access than a taken branch. */
	return !jumps || insn_touches_memory(before) ? index - 1 : CODE_NO_INDEX;
}

uint32_t code_step_back(const struct code *code, uint32_t index)
{
	if (code->insns[index].access.flags & ACCESS_REPEATED)
		return index;
	uint32_t before = code_predecessor(code, index);
	if (before == CODE_NO_INDEX)
		return before;
	enum insn_flow flow = code->insns[before].flow;
	if (flow == FLOW_CALL || flow == FLOW_SYSTEM_CALL)
		return CODE_NO_INDEX;
	bool fused = code->insns[before].condition == CONDITION_FLAGS && before &&
		     code->insns[before - 1].traits & INSN_FUSES;
	return before - fused;
}

static bool helper_access(struct binary *binary, const struct arch *arch, uint64_t offset,
			  struct insn_access *ret)
{
	const struct symbol *symbol =
		arch->insn->helper_access ? binary_symbol(binary, offset) : NULL;
	return symbol && arch->insn->helper_access(symbol->name, ret);
}

bool binary_is_helper(struct binary *binary, const struct arch *arch, uint64_t offset)
{
	return helper_access(binary, arch, offset, &(struct insn_access){ 0 });
}

static void adopt_helper(struct binary *binary, const struct arch *arch, struct insn *insn)
{
	uint64_t offset;
	if (insn->flow == FLOW_CALL && insn->target && arch->insn->helper_access &&
	    binary_offset(binary, insn->target, &offset))
		helper_access(binary, arch, offset, &insn->access);
}

struct code *binary_decode_range(struct binary *binary, uint64_t address, uint64_t size)
{
	const struct arch *arch = arch_by_elf_machine(binary_machine(binary));
	struct cursor bytes = binary_bytes(binary, address);
	size = MIN(size, bytes.left);
	if (!arch || !arch->insn || !size || size > CODE_MOST_BYTES)
		return NULL;
	struct code *code = code_decode(arch, bytes.at, size, address);
	for (uint32_t i = 0; i < code->count; i++)
		adopt_helper(binary, arch, &code->insns[i]);
	return code;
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

struct cached_code {
	struct once decoded;
	struct code *code;
};

struct code_cache {
	pthread_mutex_t lock;
	struct keymap ids; /* by address and size */
	VEC(struct cached_code *) entries;
};

static struct code_cache *cache_create(struct binary *binary)
{
	struct code_cache *cache = xcalloc(1, sizeof(*cache));
	cache->ids = KEYMAP(2, 0);
	return cache;
}

static void cache_destroy(struct code_cache *cache)
{
	vec_for_each(entry, &cache->entries) {
		code_free((*entry)->code);
		free(*entry);
	}
	vec_release(&cache->entries);
	keymap_release(&cache->ids);
	free(cache);
}

DEFINE_BINARY_PART(cache_of, struct code_cache, cache_create, cache_destroy)

static struct cached_code *cache_entry(struct code_cache *cache, uint64_t address, uint64_t size)
{
	HOLD(&cache->lock);
	uint32_t id = keymap_add(&cache->ids, KEY(address, size));
	if (id == cache->entries.len)
		vec_push(&cache->entries, xcalloc(1, sizeof(struct cached_code)));
	return cache->entries.at[id];
}

const struct code *binary_code_range(struct binary *binary, uint64_t address, uint64_t size)
{
	struct cached_code *entry = cache_entry(cache_of(binary), address, size);
	if (once_begin(&entry->decoded)) {
		entry->code = binary_decode_range(binary, address, size);
		once_end(&entry->decoded);
	}
	return entry->code;
}

const struct code *binary_code(struct binary *binary, uint64_t offset)
{
	uint64_t address, size;
	return binary_function_bounds(binary, offset, &address, &size)
		       ? binary_code_range(binary, address, size)
		       : NULL;
}
