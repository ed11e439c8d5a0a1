/* Arm NN's spans and counters as lines of `script`, among the samples. */
#pragma once

#include "util/profile/armnn.h"
#include "util/view/script/script.h"

struct armnn_lines {
	const struct script_options *options;
	struct armnn_runtimes runtimes;
	armnn_mark_vec marks;
	struct ordered_list list;
};

/* Sets options->extra, if the recording has a stream and the output is of whole samples. */
struct error *armnn_lines_add(struct armnn_lines *lines, struct profile *profile,
			      struct script_options *options);
void armnn_lines_release(struct armnn_lines *lines);
