#include "util/binary/types/implicit.h"

#include "util/base/parse.h"

static void give_type(struct typed_access *access, const struct data_type *type,
		      enum storage storage)
{
	*access = (struct typed_access){
		.type = type,
		.storage = storage,
		.size = access->size,
		.reads = access->reads,
		.writes = access->writes,
	};
}

void implicit_slot(const struct viewpoint *view, struct value target, struct typed_access *ret)
{
	struct located at;
	if (ret->size != sizeof(uint64_t) || object_locate(view, target, &at) || at.value.offset)
		return;
	give_type(ret, type_reader_pointer_to(view->reader, type_innermost(at.value.type)),
		  STORAGE_CONSTANT);
}

static bool is_unnamed_constant(struct binary *binary, struct value address)
{
	struct section constants;
	return address.kind == VALUE_GLOBAL && !address.strides[0] &&
	       binary_section(binary, ".rodata", &constants) &&
	       address.offset - constants.address < constants.size &&
	       !binary_variable(binary, address.offset);
}

void implicit_literal(const struct viewpoint *view, struct value address, struct typed_access *ret)
{
	const char *name = ret->size == sizeof(float) ? "float" : "double";
	if (view->wants_float && is_unnamed_constant(view->reader->binary, address))
		give_type(ret, type_reader_scalar(view->reader, name, ret->size, true),
			  STORAGE_CONSTANT);
}

void implicit_jump_table(const struct viewpoint *view, struct value table, struct typed_access *ret)
{
	/* hooks[i - 1]() starts before its own array, where there may be no symbol. */
	bool is_hook = ret->type && ret->type->kind == TYPE_POINTER;
	if (is_hook || !is_unnamed_constant(view->reader->binary, table))
		return;
	give_type(ret, type_reader_scalar(view->reader, "jump table entry", ret->size, false),
		  STORAGE_CONSTANT);
	ret->in_array = true;
}

bool is_string_routine(const char *name)
{
	static const char *const routines[] = {
		"stpcpy", "stpncpy", "strcat",	"strchr",  "strchrnul", "strcmp",  "strcpy",
		"strlen", "strncat", "strncmp", "strncpy", "strnlen",	"strrchr",
	};
	/* glibc has __strlen_avx2 and __GI_strlen. */
	name += strspn(name, "_");
	if (starts_with(name, "GI_"))
		name += strspn(name, "GI_");
	size_t length = strcspn(name, "_");
	for (size_t i = 0; i < ARRAY_LEN(routines); i++) {
		if (!strncmp(name, routines[i], length) && !routines[i][length])
			return true;
	}
	return false;
}

void implicit_string(struct type_reader *reader, const struct insn *insn, struct typed_access *ret)
{
	/* Masks lie at fixed addresses, and jump tables have a scaled index. */
	const struct insn_sum *address = &insn->access.address;
	if (address->origin || address->scale > 1)
		return;
	give_type(ret, type_reader_scalar(reader, "char", 1, false), STORAGE_UNKNOWN);
	ret->in_array = true;
}
