#include "util/binary/types/locals.h"

struct walk {
	struct locals *locals;
	struct type_reader *reader;
	const struct arch *arch;
	uint64_t entry, file, owner;
	uint8_t frame_anchor; /* ARCH_NO_REG if the frame base is not understood */
	int64_t frame_offset;
	struct keymap home_ids;
};

/* One piece of a variable, for one span of code. */
struct piece {
	Dwarf_Die *variable;
	Dwarf_Attribute *location;
	const struct data_type *type;
	struct span span;
	bool is_listed;
	uint64_t start, size;
};

void die_spans(Dwarf_Die *die, span_vec *spans)
{
	Dwarf_Addr base, start, end;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (start < end)
			vec_push(spans, (struct span){ start, end });
	}
}

uint64_t die_entry(Dwarf_Die *die)
{
	Dwarf_Addr base, entry, end;
	return !dwarf_entrypc(die, &entry) || dwarf_ranges(die, 0, &base, &entry, &end) > 0 ? entry
											    : 0;
}

static uint8_t register_named(const struct walk *walk, const Dwarf_Op *op)
{
	if (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31)
		return walk->arch->reg_from_dwarf(op->atom - DW_OP_reg0);
	return ARCH_NO_REG;
}

/* For an operation that adds a constant to a register or to the frame base. */
static uint8_t anchor_named(const struct walk *walk, const Dwarf_Op *op, int64_t *offset)
{
	*offset = (int64_t)op->number;
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		return walk->arch->reg_from_dwarf(op->atom - DW_OP_breg0);
	*offset = (int64_t)(op->number + walk->frame_offset);
	return op->atom == DW_OP_fbreg ? walk->frame_anchor : ARCH_NO_REG;
}

static void read_frame_base(struct walk *walk, Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;
	walk->frame_anchor = ARCH_NO_REG;
	if (!dwarf_attr(function, DW_AT_frame_base, &attribute) ||
	    dwarf_getlocation(&attribute, &ops, &count) || count != 1)
		return;
	if (ops->atom == DW_OP_call_frame_cfa)
		walk->frame_anchor = ANCHOR_CFA;
	else if (register_named(walk, ops) != ARCH_NO_REG)
		walk->frame_anchor = register_named(walk, ops);
	else
		walk->frame_anchor = anchor_named(walk, ops, &walk->frame_offset);
}

static void add_fact(struct walk *walk, struct register_fact fact)
{
	fact.owner = walk->owner;
	if (fact.type && fact.reg < ARCH_MAX_REGS && fact.reg != walk->arch->sp &&
	    fact.reg != walk->arch->pc)
		vec_push(&walk->locals->registers, fact);
}

/* What the piece points to, or null if it is no pointer. */
static const struct data_type *pointee(struct walk *walk, const struct piece *piece)
{
	const struct data_type *pointer = type_pointer_at(piece->type, piece->start);
	return pointer && piece->size == pointer->size ? type_reader_target(walk->reader, pointer)
						       : nullptr;
}

static void add_home(struct walk *walk, const struct piece *piece, uint8_t anchor, int64_t offset,
		     bool is_indirect)
{
	bool is_aggregate = type_has_members(piece->type) || piece->type->kind == TYPE_ARRAY;
	uint32_t id = keymap_add(&walk->home_ids, KEY(DIE_KEY(piece->variable), offset,
						      piece->start, anchor << 1 | is_indirect));
	if (id == walk->locals->homes.len) {
		struct stack_home home = {
			.type = piece->type,
			.name = die_string(piece->variable, DW_AT_name),
			.offset = offset,
			.piece_start = piece->start,
			.size = is_indirect ? sizeof(uint64_t) : piece->size,
			.anchor = anchor,
			.is_spill = is_indirect || (piece->is_listed && !is_aggregate) ||
				    piece->size < piece->type->size,
			.is_indirect = is_indirect,
		};
		vec_push(&walk->locals->homes, home);
	}
	vec_push(&walk->locals->homes.at[id].spans, piece->span);
}

/* The variable still equals what a register held when the function was entered. */
static void add_entry_value(struct walk *walk, const struct piece *piece, Dwarf_Op *op)
{
	Dwarf_Attribute inner;
	Dwarf_Op *ops;
	size_t count;
	if (dwarf_getlocation_attr(piece->location, op, &inner) ||
	    dwarf_getlocation(&inner, &ops, &count) || count != 1)
		return;
	add_fact(walk, (struct register_fact){ .span = { walk->entry, walk->entry },
					       .type = pointee(walk, piece),
					       .reg = register_named(walk, ops),
					       .is_derived = true });
}

static void add_piece(struct walk *walk, const struct piece *piece, Dwarf_Op *ops, size_t count)
{
	if (!count || count > 2)
		return;
	struct register_fact fact = { .span = piece->span, .reg = register_named(walk, ops) };
	int64_t offset;
	uint8_t anchor = anchor_named(walk, ops, &offset);
	uint8_t then = count == 2 ? ops[1].atom : 0;
	bool in_frame =
		anchor != ARCH_NO_REG &&
		(ops->atom == DW_OP_fbreg || anchor == walk->arch->sp || anchor == walk->arch->fp);

	if (fact.reg != ARCH_NO_REG && !then) {
		fact.type = pointee(walk, piece);
	} else if (then == DW_OP_stack_value &&
		   (ops->atom == DW_OP_entry_value || ops->atom == DW_OP_GNU_entry_value)) {
		add_entry_value(walk, piece, ops);
	} else if (then == DW_OP_stack_value && ops->atom != DW_OP_fbreg && anchor != ARCH_NO_REG) {
		fact = (struct register_fact){ piece->span, pointee(walk, piece),
					       (int64_t)-(uint64_t)offset, anchor, true };
	} else if (in_frame && (!then || then == DW_OP_deref)) {
		add_home(walk, piece, anchor, offset, then);
	} else if (!then && !offset && type_has_members(piece->type) &&
		   piece->size == piece->type->size) {
		/* An object that was passed, or will be returned, by reference. */
		fact = (struct register_fact){ piece->span, piece->type, 0, anchor, true };
	}
	add_fact(walk, fact);
}

static void add_location(struct walk *walk, struct piece piece, Dwarf_Op *ops, size_t count)
{
	size_t first = 0;
	for (size_t i = 0; i < count; i++) {
		if (ops[i].atom == DW_OP_bit_piece)
			return;
		if (ops[i].atom != DW_OP_piece)
			continue;
		piece.size = ops[i].number;
		add_piece(walk, &piece, ops + first, i - first);
		piece.start += piece.size;
		first = i + 1;
	}
	if (!first)
		add_piece(walk, &piece, ops, count);
}

static void add_variable(struct walk *walk, Dwarf_Die *variable, const span_vec *scope)
{
	Dwarf_Attribute location;
	if (!dwarf_attr(variable, DW_AT_location, &location))
		return;
	struct piece piece = {
		.variable = variable,
		.location = &location,
		.type = type_reader_type_of(walk->reader, variable),
	};
	piece.size = piece.type->size;
	Dwarf_Op *ops;
	size_t count;
	if (!dwarf_getlocation(&location, &ops, &count)) {
		vec_for_each(span, scope) {
			piece.span = *span;
			add_location(walk, piece, ops, count);
		}
		return;
	}
	if (piece.type->kind == TYPE_SCALAR)
		return;
	piece.is_listed = true;
	Dwarf_Addr base;
	for (ptrdiff_t at = 0; (at = dwarf_getlocations(&location, at, &base, &piece.span.start,
							&piece.span.end, &ops, &count)) > 0;)
		add_location(walk, piece, ops, count);
}

static void add_call(struct walk *walk, Dwarf_Die *site, unsigned int address_name,
		     unsigned int callee_name)
{
	Dwarf_Attribute attribute;
	struct call_site call;
	if (!dwarf_formaddr(dwarf_attr(site, address_name, &attribute), &call.return_address) &&
	    dwarf_formref_die(dwarf_attr(site, callee_name, &attribute), &call.callee))
		vec_push(&walk->locals->calls, call);
}

static bool is_placeless(Dwarf_Die *call)
{
	bool has_parameters = false;
	die_for_each_child(child, call)
	{
		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			break;
		if (dwarf_hasattr(&child, DW_AT_location))
			return false;
		has_parameters = true;
	}
	return has_parameters;
}

static void walk_scope(struct walk *walk, Dwarf_Die *scope, const span_vec *outer, int depth)
{
	AUTO_VEC span_vec own = {};
	die_spans(scope, &own);
	const span_vec *spans = own.len ? &own : outer;
	uint64_t outer_owner = walk->owner;
	if (dwarf_tag(scope) == DW_TAG_inlined_subroutine) {
		walk->owner = DIE_KEY(scope);
		if (is_placeless(scope))
			vec_push(&walk->locals->placeless,
				 (struct placeless_call){ die_entry(scope), *scope });
		uint64_t file = die_file(scope);
		vec_for_each(span, &own)
			vec_push(&walk->locals->inlined,
				 (struct header_code){ *span, file == walk->file ? 0 : file });
	}
	die_for_each_child(child, scope)
	{
		switch (dwarf_tag(&child)) {
		case DW_TAG_variable:
		case DW_TAG_formal_parameter:
			add_variable(walk, &child, spans);
			break;
		case DW_TAG_lexical_block:
		case DW_TAG_inlined_subroutine:
		case DW_TAG_GNU_formal_parameter_pack:
			if (depth < DIE_MOST_DEPTH)
				walk_scope(walk, &child, spans, depth + 1);
			break;
		case DW_TAG_call_site:
			add_call(walk, &child, DW_AT_call_return_pc, DW_AT_call_origin);
			break;
		case DW_TAG_GNU_call_site:
			add_call(walk, &child, DW_AT_low_pc, DW_AT_abstract_origin);
			break;
		default:
			break;
		}
	}
	walk->owner = outer_owner;
}

/* A struct too large for two registers is returned through a pointer that no variable names. */
static void add_result(struct walk *walk, Dwarf_Die *function)
{
	const struct data_type *type = type_reader_type_of(walk->reader, function);
	if (type_has_members(type) && type->size > 2 * sizeof(uint64_t))
		add_fact(walk, (struct register_fact){ .span = { walk->entry, walk->entry },
						       .type = type,
						       .reg = walk->arch->insn->abi.result_address,
						       .is_derived = true });
}

/* Whether a variable has one place in the frame for all of its life. */
static bool lives_in_frame(Dwarf_Die *variable)
{
	Dwarf_Attribute location;
	Dwarf_Block block;
	return !dwarf_formblock(dwarf_attr(variable, DW_AT_location, &location), &block) &&
	       block.length && block.data[0] == DW_OP_fbreg;
}

/* How many integer registers pass an argument; 0 if it is not plainly so. */
static unsigned int registers_for(const struct data_type *type)
{
	bool is_slice = type->language == LANGUAGE_RUST && type->member_count == 2 &&
			type->name[type_keyword_length(type->name)] == '&' &&
			!strcmp(type->members[0].name ?: "", "data_ptr");
	if (is_slice)
		return 2;
	/* A scalar that is not aligned to its size is complex. */
	return (type->kind == TYPE_SCALAR || type->kind == TYPE_POINTER) && !type->is_float &&
	       type->size == type->alignment && type->size <= sizeof(uint64_t);
}

/*
 * Unoptimised code gives only a parameter's place in the frame, and rustc's goes on using copies of
 * the register. The calling convention tells which that is, for as long as parameters are plain.
 */
static void add_arguments(struct walk *walk, Dwarf_Die *function)
{
	const struct insn_abi *abi = &walk->arch->insn->abi;
	if (type_reader_type_of(walk->reader, function)->kind > TYPE_POINTER)
		return;
	unsigned int used = 0;
	die_for_each_child(child, function)
	{
		if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack)
			return;
		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			continue;
		const struct data_type *type = type_reader_type_of(walk->reader, &child);
		unsigned int first = used;
		used += registers_for(type);
		if (used == first || used > abi->argument_count || !lives_in_frame(&child))
			return;
		const struct data_type *pointer = type_pointer_at(type, 0);
		if (pointer)
			add_fact(walk, (struct register_fact){
					       .span = { walk->entry, walk->entry },
					       .type = type_reader_target(walk->reader, pointer),
					       .reg = abi->arguments[first],
					       .is_derived = true });
	}
}

void locals_read(struct locals *locals, struct type_reader *reader, const struct arch *arch,
		 Dwarf_Die *function, uint64_t entry)
{
	struct walk walk = {
		locals, reader, arch, entry, die_file(function), .home_ids = KEYMAP(4, 0)
	};
	read_frame_base(&walk, function);
	add_result(&walk, function);
	add_arguments(&walk, function);
	walk_scope(&walk, function, &(span_vec){}, 0);
	keymap_release(&walk.home_ids);
}

void locals_release(struct locals *locals)
{
	vec_for_each(home, &locals->homes)
		vec_release(&home->spans);
	vec_release(&locals->homes);
	vec_release(&locals->registers);
	vec_release(&locals->calls);
	vec_release(&locals->inlined);
	vec_release(&locals->placeless);
}

bool fact_before_copy(const struct insn *insn, struct register_fact *fact)
{
	const struct insn_effect *effect = insn->effects;
	if (effect->op != OP_SUM || effect->dest != fact->reg || effect->size != sizeof(uint64_t) ||
	    effect->sum.base == ARCH_NO_REG || effect->sum.index != ARCH_NO_REG ||
	    effect->sum.origin)
		return false;
	fact->reg = effect->sum.base;
	fact->offset = (int64_t)((uint64_t)fact->offset - effect->sum.displacement);
	return true;
}

uint64_t locals_header_at(const struct locals *locals, uint64_t address)
{
	for (size_t i = locals->inlined.len; i--;) {
		const struct header_code *code = &locals->inlined.at[i];
		if (address >= code->span.start && address < code->span.end)
			return code->file;
	}
	return 0;
}
