#include "util/view/data_types/declaration.h"

#include <inttypes.h>

enum {
	COMMENT_COLUMN = 48,
	INDENT = 8,
	/* Anonymous members could nest into any length of text. */
	MOST_TEXT = 1 << 24,
};

static bool is_named_by_typedef(const struct data_type *type)
{
	return !type_keyword_length(type->name);
}

static const char *keyword_of(const struct data_type *type)
{
	return type->kind == TYPE_UNION ? "union" : "struct";
}

void declare_opening(struct text *text, const struct data_type *type)
{
	if (type->is_anonymous || is_named_by_typedef(type))
		text_printf(text, "%s%s", type->is_anonymous ? "" : "typedef ", keyword_of(type));
	else
		text_add_name(text, type->name);
	const char *before = " : ";
	for (size_t i = 0; i < type->member_count; i++) {
		if (!type->members[i].is_base)
			continue;
		const char *name = type->members[i].type->name;
		text_puts(text, before);
		text_add_name(text, name + type_keyword_length(name));
		before = ", ";
	}
	text_puts(text, " {");
}

static void add_closing_brace(struct text *text, const struct data_type *type)
{
	text_putc(text, '}');
	if (type->language == LANGUAGE_RUST)
		return;
	if (type->is_packed)
		text_puts(text, " __attribute__((packed))");
	if (type->is_aligned)
		text_printf(text, " __attribute__((aligned(%u)))", type->alignment);
}

void declare_closing(struct text *text, const struct data_type *type)
{
	add_closing_brace(text, type);
	if (is_named_by_typedef(type)) {
		text_putc(text, ' ');
		text_add_name(text, type->name);
	}
	text_putc(text, ';');
}

void declare_member_type(struct text *text, const struct type_member *member)
{
	text_add_name(text, member->before);
	if (!member->name && text->len && *vec_last(text) == ' ')
		text->len--;
}

void declare_member_name(struct text *text, const struct type_member *member)
{
	text_add_name(text, member->name ?: "");
	text_add_name(text, member->after);
	if (member->bit_size)
		text_printf(text, ":%u", member->bit_size);
	if (member->is_aligned && member->type->language != LANGUAGE_RUST)
		text_printf(text, " __attribute__((aligned(%u)))", member->alignment);
	text_puts(text, member->is_base ? "; /* base */" : ";");
}

void declare_member_opening(struct text *text, const struct type_member *member)
{
	const struct data_type *type = type_innermost(member->type);
	/* The type is spelled "const struct {...} " if it is anonymous. */
	AUTO_FREE char *spelled = xstrndup(
		member->before, type->is_anonymous ? strcspn(member->before, "{") : SIZE_MAX);
	text_add_name(text, spelled);
	text_putc(text, '{');
}

void declare_member_closing(struct text *text, const struct type_member *member)
{
	const struct data_type *type = type_innermost(member->type);
	if (type->is_anonymous)
		add_closing_brace(text, type);
	else
		text_putc(text, '}');
	if (member->name)
		text_putc(text, ' ');
	declare_member_name(text, member);
}

/* Leaves the last line open. Gives the position at which that line starts. */
static size_t add_member(struct text *text, const struct type_member *member, int depth)
{
	size_t line = text->len;
	text_repeat(text, ' ', depth * INDENT);
	const struct data_type *type = type_innermost(member->type);
	if (!type->is_anonymous) {
		declare_member_type(text, member);
		declare_member_name(text, member);
		return line;
	}
	declare_member_opening(text, member);
	text_putc(text, '\n');
	for (size_t i = 0; i < type->member_count && text->len < MOST_TEXT; i++) {
		add_member(text, &type->members[i], depth + 1);
		text_putc(text, '\n');
	}
	line = text->len;
	text_repeat(text, ' ', depth * INDENT);
	declare_member_closing(text, member);
	return line;
}

static bool is_implicit(const struct type_member *member)
{
	return member->is_base || type_member_is_vtable_pointer(member);
}

void declare_advice(struct text *text, const struct data_type *type,
		    const struct layout_advice *advice, uint32_t line_size)
{
	declare_opening(text, type);
	text_putc(text, '\n');
	uint64_t line = 0;
	vec_for_each(placed, &advice->members) {
		if (is_implicit(placed->member))
			continue;
		if (placed->offset / line_size > line) {
			line = placed->offset / line_size;
			text_repeat(text, ' ', INDENT);
			text_printf(text, "/* --- cacheline %" PRIu64 " --- */\n", line);
		}
		size_t start = add_member(text, placed->member, 1);
		text_repeat(text, ' ', COMMENT_COLUMN - text_columns(text_string(text) + start));
		text_printf(text, " /* %5" PRIu64 " %5" PRIu64 "%s */\n", placed->offset,
			    placed->member->size, placed->is_hot ? "  hot" : "");
	}
	declare_closing(text, type);
	text_putc(text, '\n');
}
