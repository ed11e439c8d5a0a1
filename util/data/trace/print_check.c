#include "util/data/trace/print_check.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
	WIDEST_COLUMN = UINT16_MAX,
};

struct check {
	struct tep_event *event;
	struct tep_event *gauge; /* null if only constants have values */
	struct tep_record *record;
};

static bool is_safe(const struct check *check, struct tep_print_arg *arg);

static uint64_t measure(const struct check *check, struct tep_print_arg *arg)
{
	struct tep_print_arg **slot = &check->gauge->print_fmt.args->typecast.item, *own = *slot;
	struct trace_seq line;
	trace_seq_init(&line);
	*slot = arg;
	tep_print_event(check->gauge->tep, &line, check->record, "%s", TEP_PRINT_INFO);
	*slot = own;
	trace_seq_terminate(&line);
	uint64_t value = strtoull(line.buffer, nullptr, 10);
	trace_seq_destroy(&line);
	return value;
}

/* False if the value is not known, or cannot be computed safely. */
static bool value_of(const struct check *check, struct tep_print_arg *arg, uint64_t *ret)
{
	if (!is_safe(check, arg) || (arg->type != TEP_PRINT_ATOM && !check->gauge))
		return false;
	*ret = arg->type == TEP_PRINT_ATOM ? strtoull(arg->atom.atom, nullptr, 0)
					   : measure(check, arg);
	return true;
}

/* The field that an array is in, or null. */
static const struct tep_format_field *array_field(const struct check *check,
						  const struct tep_print_arg *arg)
{
	if (arg && arg->type == TEP_PRINT_DYNAMIC_ARRAY)
		return arg->dynarray.field;
	return arg && arg->type == TEP_PRINT_FIELD
		       ? tep_find_any_field(check->event, arg->field.name)
		       : nullptr;
}

/* The record has room after it for anything up to its own size, from any field's start. */
static bool count_fits(const struct check *check, struct tep_print_arg *count, uint64_t item_size)
{
	uint64_t value, room = check->record ? check->record->size : UINT16_MAX;
	return value_of(check, count, &value) && value <= room / MAX(item_size, 1);
}

static bool index_is_safe(const struct check *check, const struct tep_print_arg_op *op)
{
	const struct tep_print_arg *array = op->left;
	while (array && array->type == TEP_PRINT_TYPE)
		array = array->typecast.item;
	const struct tep_format_field *field = array_field(check, array);
	return is_safe(check, op->left) &&
	       count_fits(check, op->right, field ? field->elementsize : 1);
}

/* `a ? b / a : 0` is safe: only the arm that is taken has to be. */
static bool choice_is_safe(const struct check *check, const struct tep_print_arg_op *op)
{
	if (!op->right || op->right->type != TEP_PRINT_OP)
		return false;
	bool yes = is_safe(check, op->right->op.left), no = is_safe(check, op->right->op.right);
	if (yes && no)
		return is_safe(check, op->left);
	uint64_t condition;
	return value_of(check, op->left, &condition) && (condition ? yes : no);
}

static bool operation_is_safe(const struct check *check, const struct tep_print_arg_op *op)
{
	uint64_t divisor;
	switch (op->op ? op->op[0] : 0) {
	case 0:
		return false;
	case '?':
		return choice_is_safe(check, op);
	case '[':
		return index_is_safe(check, op);
	case '/':
	case '%':
		return is_safe(check, op->left) && value_of(check, op->right, &divisor) && divisor;
	default:
		return is_safe(check, op->left) && is_safe(check, op->right);
	}
}

static bool is_safe(const struct check *check, struct tep_print_arg *arg)
{
	uint64_t item_size;
	if (!arg)
		return false;
	switch (arg->type) {
	case TEP_PRINT_OP:
		return operation_is_safe(check, &arg->op);
	case TEP_PRINT_TYPE:
		return is_safe(check, arg->typecast.item);
	case TEP_PRINT_FLAGS:
		return is_safe(check, arg->flags.field);
	case TEP_PRINT_SYMBOL:
		return is_safe(check, arg->symbol.field);
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		return array_field(check, arg->hex.field) && count_fits(check, arg->hex.size, 1);
	case TEP_PRINT_INT_ARRAY:
		return array_field(check, arg->int_array.field) &&
		       value_of(check, arg->int_array.el_size, &item_size) &&
		       count_fits(check, arg->int_array.count, item_size);
	case TEP_PRINT_STRING:
		return tep_find_any_field(check->event, arg->string.string);
	case TEP_PRINT_BITMASK:
	case TEP_PRINT_CPUMASK:
		return tep_find_any_field(check->event, arg->bitmask.bitmask);
	default:
		return true;
	}
}

/* Given a negative width, the library leaves it out of its call to printf(), and keeps the '*'. */
static bool widths_are_safe(const struct check *check)
{
	struct tep_print_arg *arg = check->event->print_fmt.args;
	for (const char *at = check->event->print_fmt.format; arg && (at = strchr(at, '%'));) {
		for (at++; arg && *at && strchr("#-.0123456789hlLzZ*", *at); at++) {
			if (*at != '*')
				continue;
			uint64_t width;
			if (!value_of(check, arg, &width) || width > WIDEST_COLUMN)
				return false;
			arg = arg->next;
		}
		if (arg && *at && strchr("cdiopsuxX", *at))
			arg = arg->next;
		at += *at == '%';
	}
	return true;
}

static bool format_is_safe(const struct check *check)
{
	/* The library lists the fields of an event whose print format it could not parse. */
	if (check->event->flags & TEP_EVENT_FL_FAILED)
		return true;
	/* Each such record names a format of its own. */
	if (check->event->flags & TEP_EVENT_FL_ISBPRINT)
		return false;
	for (struct tep_print_arg *arg = check->event->print_fmt.args; arg; arg = arg->next)
		if (!is_safe(check, arg))
			return false;
	return widths_are_safe(check);
}

bool print_is_safe(struct tep_event *event, struct tep_event *gauge, struct tep_record *record)
{
	const struct tep_print_arg *slot = gauge ? gauge->print_fmt.args : nullptr;
	bool measures =
		slot && slot->type == TEP_PRINT_TYPE && !(gauge->flags & TEP_EVENT_FL_FAILED);
	return format_is_safe(&(struct check){ event, measures ? gauge : nullptr, record });
}
