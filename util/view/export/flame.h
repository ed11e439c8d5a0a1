/*
 * The paths of a histogram as a flame graph has them: the command, then the frames from the
 * outermost in, told apart only by what they are called. Code with no symbol goes by its binary.
 */
#pragma once

#include "util/analysis/hist.h"
#include "util/view/export/chains.h"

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

struct flame {
	struct chains stacks; /* sorted; each item is an index in `labels` */
	string_vec labels;    /* sorted */
	struct strtab strings;
};

/*
 * The histogram is of this profile alone, and its first key is "comm". Unless it has stacks, its
 * last key is "symbol", which then gives each stack its one frame.
 */
void flame_init(struct flame *flame, const struct hist *hist, uint32_t table,
		const struct profile *profile, flame_label_fn *label);
void flame_release(struct flame *flame);
