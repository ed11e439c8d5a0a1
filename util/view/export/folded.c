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

static void add_stack(const struct flame *flame, const struct chain *stack, uint64_t weight,
		      struct text *text)
{
	struct id_list frames = flame_frames(flame, stack);
	for (uint32_t i = 0; i < frames.len; i++) {
		text_puts(text, flame->labels.at[frames.at[i]]);
		text_putc(text, i + 1 < frames.len ? ';' : ' ');
	}
	text_add_decimal(text, weight, 0);
	text_putc(text, '\n');
}

struct error *export_folded(struct profile *profile, const struct export_options *options,
			    FILE *out)
{
	AUTO(flame_release) struct flame flame = {};
	TRY(flame_fill(&flame, profile, options, label_frame));
	AUTO_TEXT struct text text = {};
	vec_for_each(stack, &flame.stacks) {
		/* Weights of different events cannot be added, so there is only the first. */
		uint32_t first = flame_event(&flame, flame.stacks.at),
			 event = flame_event(&flame, stack);
		if (event != first) {
			const event_vec *events = &profile->recording->events;
			notice("these stacks are of '%s'; choose another event, such as '%s', with "
			       "-e",
			       events->at[first]->name, events->at[event]->name);
			break;
		}
		add_stack(&flame, stack, options->count_samples ? stack->samples : stack->period,
			  &text);
		if (text.len >= WRITE_SIZE)
			text_flush(&text, out);
	}
	text_flush(&text, out);
	return nullptr;
}
