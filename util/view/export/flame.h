/*
 * Stacks as a flame graph has them: the command, then the frames from the outermost in, told apart
 * only by what they are called. Code with no symbol goes by its binary.
 */
#pragma once

#include "util/view/export/chains.h"
#include "util/view/export/export.h"

struct flame_frame {
	const char *name, *dso; /* printable; `dso` is empty unless the frame is code */
	enum flame_kind {
		FLAME_COMMAND,
		FLAME_USER,
		FLAME_KERNEL,
		FLAME_INLINED,
		FLAME_UNNAMED,
	} kind;
};

/* Frames whose labels are equal are one. */
typedef void flame_label_fn(const struct flame_frame *frame, struct text *label);

/* All zeros is an empty one. */
struct flame {
	struct chains stacks; /* sorted; each is an event's index, then indexes in `labels` */
	string_vec labels;    /* sorted */
	struct strtab strings;
};

/* Scans the recording. A sample with no stack has its function as its one frame. */
struct error *flame_fill(struct flame *flame, struct profile *profile,
			 const struct export_options *options, flame_label_fn *label);
void flame_release(struct flame *flame);

static inline uint32_t flame_event(const struct flame *flame, const struct chain *stack)
{
	return *chain_items(&flame->stacks, stack);
}

static inline struct id_list flame_frames(const struct flame *flame, const struct chain *stack)
{
	return (struct id_list){ chain_items(&flame->stacks, stack) + 1, stack->len - 1 };
}
