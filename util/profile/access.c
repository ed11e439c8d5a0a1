#include "util/profile/access.h"

#include "arch/operation.h"
#include "util/binary/contents.h"
#include "util/binary/operands.h"
#include "util/data/data_src.h"
#include "util/profile/trace.h"

enum address_source event_address_source(const struct profile *profile, const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	if (profile->trace && trace_has_event(profile->trace, event))
		return ADDRESSES_HARDWARE;
	bool has_address = attr->sample_type & PERF_SAMPLE_ADDR;
	if (attr->type == PERF_TYPE_SOFTWARE && !event_is_timer(event))
		return event_counts_faults(event) && has_address ? ADDRESSES_FAULTS
								 : ADDRESSES_NONE;
	if (attr->type == PERF_TYPE_TRACEPOINT)
		return ADDRESSES_NONE;
	/* IBS is a PMU of its own, and needs no precise_ip. */
	bool follows_operations =
		attr->precise_ip || strstr(event->name, "ibs_op") ||
		(attr->type >= PERF_TYPE_RAW && attr->sample_type & PERF_SAMPLE_WEIGHT_TYPE);
	if (has_address && follows_operations && !event_is_timer(event))
		return ADDRESSES_HARDWARE;
	return attr->sample_type & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR)
		       ? ADDRESSES_REGISTERS
		       : ADDRESSES_NONE;
}

/* What a sampled place decodes to. */
struct site {
	const struct code *code; /* null if it does not */
	struct place place;
	uint32_t sampled, blamed;
	bool in_helper; /* which stands for one atomic of its caller's */
	bool has_recipes;
	uint8_t recipe_count;
	uint32_t first_recipe;
};

static struct site site_decode(const struct profile *profile, struct place place)
{
	struct site site = { .place = place };
	struct binary *binary = machine_dso(profile->machine, place.dso)->binary;
	const struct code *code = binary ? binary_code(binary, place.offset) : nullptr;
	uint64_t address;
	if (!code || !binary_address(binary, place.offset, &address))
		return site;
	site.sampled = code_index(code, address);
	if (site.sampled != CODE_NO_INDEX) {
		site.code = code;
		site.in_helper = binary_is_helper(binary, code->arch, place.offset);
		site.blamed = code_step_back(code, site.sampled);
	}
	return site;
}

static struct place place_of(const struct site *site, uint32_t insn)
{
	struct place place = site->place;
	place.offset += code_address(site->code, insn) - code_address(site->code, site->sampled);
	return place;
}

struct access_reader {
	struct keymap site_ids; /* by place */
	VEC(struct site) sites;
	VEC(struct recipe) recipes;
	struct code_notes notes;
	WORKER_PADDING;
};

static struct access_reader *reader_of(struct scanner *scanner)
{
	if (!scanner->accesses) {
		scanner->accesses = xcalloc(1, sizeof(*scanner->accesses));
		scanner->accesses->site_ids = KEYMAP(PLACE_WORDS, 0);
	}
	return scanner->accesses;
}

void access_reader_destroy(struct access_reader *reader)
{
	if (!reader)
		return;
	keymap_release(&reader->site_ids);
	code_notes_release(&reader->notes);
	vec_release(&reader->sites);
	vec_release(&reader->recipes);
	free(reader);
}

static struct site *site_of(struct access_reader *reader, struct scanner *scanner,
			    const struct sample *sample)
{
	struct place place = scanner_place(scanner, sample->ip, sample_mode(sample));
	uint64_t key[PLACE_WORDS];
	place_pack(place, key);
	uint32_t id = keymap_add_sized(&reader->site_ids, key, PLACE_WORDS);
	if (id == reader->sites.len)
		vec_push(&reader->sites, site_decode(scanner->profile, place));
	return &reader->sites.at[id];
}

static const struct recipe *recipes_of(struct access_reader *reader, struct site *site)
{
	if (!site->has_recipes) {
		vec_reserve(&reader->recipes, MOST_BEHIND);
		site->has_recipes = true;
		site->first_recipe = reader->recipes.len;
		site->recipe_count = recipes_behind(site->code, site->sampled, &reader->notes,
						    reader->recipes.at + site->first_recipe);
		reader->recipes.len += site->recipe_count;
	}
	return reader->recipes.at + site->first_recipe;
}

static void read_registers(const struct site *site, const struct sample *sample,
			   struct registers *ret)
{
	/* A sample in the kernel has the user's registers of an earlier moment. */
	bool use_user = sample_mode(sample) == PERF_RECORD_MISC_USER && sample->user_regs.abi;
	const struct sample_regs *regs = use_user ? &sample->user_regs : &sample->intr_regs;
	ret->load_bias = sample->ip - code_address(site->code, site->sampled);
	ret->known = regs->abi == PERF_SAMPLE_REGS_ABI_64 ? regs->mask : 0;
	size_t index = 0;
	for (uint64_t left = ret->known; left; left &= left - 1)
		ret->values[__builtin_ctzll(left)] = words_get(regs->values, index++);
	uint8_t pc = site->code->arch->pc;
	if (ret->known & REG_BIT(pc) && ret->values[pc] != sample->ip)
		ret->known = 0;
}

/* Hardware can be told to ignore a pointer's top byte, and allocators then keep a tag there. */
static uint64_t untagged(uint64_t address)
{
	return (int64_t)(address << 8) >> 8;
}

static struct access access_of(struct access_reader *reader, const struct site *site, uint32_t insn,
			       uint64_t address)
{
	const struct insn_access *operand =
		&code_notes_insn(&reader->notes, site->code, insn)->access;
	return (struct access){ untagged(address), place_of(site, insn), operand->size,
				operand->flags };
}

static enum access_outcome step_back(struct access_reader *reader, struct site *site,
				     const struct sample *sample, struct access *ret)
{
	*ret = (struct access){ .place = site->place };
	if (!site->code)
		return ACCESS_UNDECODABLE;
	if (site->blamed == CODE_NO_INDEX ||
	    !insn_touches_memory(code_notes_insn(&reader->notes, site->code, site->blamed)))
		return ACCESS_ABSENT;
	struct registers registers;
	read_registers(site, sample, &registers);
	const struct recipe *recipe = recipes_of(reader, site);
	uint64_t address = site->recipe_count && recipe->insn == site->blamed
				   ? recipe_address(recipe, &registers)
				   : 0;
	*ret = access_of(reader, site, site->blamed, address);
	return ACCESS_FOUND;
}

static unsigned int recorded_flags(const struct sample *sample)
{
	struct data_src source = data_src_decode(sample->data_src);
	unsigned int flags = (source.op & PERF_MEM_OP_LOAD ? ACCESS_LOAD : 0) |
			     (source.op & PERF_MEM_OP_STORE ? ACCESS_STORE : 0);
	if (source.lock & PERF_MEM_LOCK_LOCKED ||
	    (sample->operation && sample->operation->traits & TRAIT_ATOMIC))
		flags |= ACCESS_LOAD | ACCESS_STORE | ACCESS_ATOMIC;
	return flags;
}

/* The sampled instruction is the one: it adds the size, and whether a load also writes. */
static enum access_outcome stay_put(struct access_reader *reader, const struct site *site,
				    const struct sample *sample, struct access *ret)
{
	*ret = (struct access){ sample->addr, site->place, 0, recorded_flags(sample) };
	const struct insn *insn =
		site->code ? code_notes_insn(&reader->notes, site->code, site->sampled) : nullptr;
	if (insn && insn_touches_memory(insn)) {
		ret->size = insn->access.size;
		ret->flags |= insn->access.flags;
	}
	if (!ret->size && sample->operation)
		ret->size = MIN(operation_size_bound(sample->operation), UINT16_MAX);
	if (ret->flags || ret->address)
		return ACCESS_FOUND;
	return insn || sample->operation ? ACCESS_ABSENT : ACCESS_UNDECODABLE;
}

/* Only the call knows the type and the source line. A helper is a leaf, so the link leads there. */
static void move_to_caller(const struct site *site, struct scanner *scanner,
			   const struct sample *sample, struct access *access)
{
	uint64_t link;
	if (site->in_helper && access->flags & ACCESS_ATOMIC &&
	    sample_mode(sample) == PERF_RECORD_MISC_USER &&
	    sample_reg(&sample->user_regs, site->code->arch->lr, &link))
		access->place = scanner_place(scanner, link - code_insn(site->code, 0).length,
					      PERF_RECORD_MISC_USER);
}

enum access_outcome access_read(struct scanner *scanner, const struct sample *sample,
				struct access *ret)
{
	struct access_reader *reader = reader_of(scanner);
	struct site *site = site_of(reader, scanner, sample);
	enum access_outcome outcome = sample_steps_back(sample)
					      ? step_back(reader, site, sample, ret)
					      : stay_put(reader, site, sample, ret);
	move_to_caller(site, scanner, sample, ret);
	return outcome;
}

uint64_t access_address(struct scanner *scanner, const struct sample *sample)
{
	if (!sample_steps_back(sample))
		return sample->addr;
	struct access access;
	access_read(scanner, sample, &access);
	return access.address;
}

static_assert(EVIDENCE_MOST >= MOST_BEHIND + MOST_AHEAD, "every operand fits");

void access_evidence(struct scanner *scanner, const struct sample *sample, struct evidence *ret)
{
	ret->count = ret->near = 0;
	struct access_reader *reader = reader_of(scanner);
	struct site *site = site_of(reader, scanner, sample);
	if (!site->code || !sample_steps_back(sample))
		return;
	struct registers registers;
	read_registers(site, sample, &registers);
	const struct recipe *recipes = recipes_of(reader, site);
	for (unsigned int i = 0; i < site->recipe_count; i++) {
		uint64_t address = recipe_address(&recipes[i], &registers);
		if (address && recipes[i].insn != site->blamed)
			ret->accesses[ret->count++] =
				access_of(reader, site, recipes[i].insn, address);
	}
	struct operands_ahead ahead;
	operands_look_ahead(site->code, site->sampled, &registers, &reader->notes, &ahead);
	ret->near = ret->count + ahead.near;
	for (unsigned int i = 0; i < ahead.count; i++)
		ret->accesses[ret->count++] =
			access_of(reader, site, ahead.at[i].insn, ahead.at[i].address);
	for (unsigned int i = 0; i < ret->count; i++)
		move_to_caller(site, scanner, sample, &ret->accesses[i]);
}
