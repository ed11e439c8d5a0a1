/* Folded stacks, for FlameGraph and speedscope: "command;outer;inner weight". */
#include "util/view/export/export.h"
#include "util/view/export/flame.h"

enum {
	WRITE_SIZE = 256 << 10,
};

/* The format has no quoting, so what would end a frame or start a weight is replaced. */
static void label_frame(const struct flame_frame *frame, struct text *label)
{
	text_puts(label, *frame->name ? frame->name : "[unknown]");
	vec_for_each(byte, label) {
		if (*byte == ';')
			*byte = ':';
		else if (*byte == ' ' && frame->kind == FLAME_COMMAND)
			*byte = '_';
	}
	/* Two numbers at the end of a line would make it a differential flame graph's. */
	char *space = strrchr(text_string(label), ' ');
	if (space && !space[1 + strspn(space + 1, "0123456789.")])
		*space = '_';
}

static void write_stacks(const struct flame *flame, bool count_samples, FILE *out)
{
	AUTO_TEXT struct text text = { 0 };
	vec_for_each(stack, &flame->stacks) {
		const uint32_t *frames = chain_items(&flame->stacks, stack);
		for (uint32_t i = 0; i < stack->len; i++) {
			text_puts(&text, flame->labels.at[frames[i]]);
			text_putc(&text, i + 1 < stack->len ? ';' : ' ');
		}
		text_add_decimal(&text, count_samples ? stack->samples : stack->period, 0);
		text_putc(&text, '\n');
		if (text.len >= WRITE_SIZE)
			text_flush(&text, out);
	}
	text_flush(&text, out);
}

/* Weights of different events cannot be added, so there is one. NULL if none has samples. */
static const struct hist_table *choose_table(const struct hist *hist,
					     const struct export_options *options)
{
	const struct hist_table *chosen = NULL;
	vec_for_each(table, &hist->tables) {
		if (!table->rows.len || !export_wants_event(options, table->title))
			continue;
		if (chosen) {
			notice("these stacks are of '%s'; choose another event, such as '%s', with "
			       "-e",
			       chosen->title, table->title);
			break;
		}
		chosen = table;
	}
	return chosen;
}

struct error *export_folded(struct profile *profile, const struct export_options *options,
			    FILE *out)
{
	const char *keys[] = { "comm", "symbol" };
	struct hist_options rows = options->rows;
	rows.keys = (string_vec){ keys, ARRAY_LEN(keys) };
	AUTO(hist_drop) struct hist *hist = hist_create(&rows);
	TRY(hist_add_profile(hist, profile));
	const struct hist_table *table = choose_table(hist, options);
	if (!table)
		return NULL;

	AUTO(flame_release) struct flame flame;
	flame_init(&flame, hist, table - hist->tables.at, profile, label_frame);
	write_stacks(&flame, options->count_samples, out);
	return NULL;
}
