/* What a machine remembers of its tasks. Private to the machine and its pruner. */
#pragma once

#include "util/profile/machine.h"

/* What a tid or a pid stood for from some moment on. */
struct version {
	uint64_t since;
	union {
		struct {
			uint32_t pid, comm, thread;
			bool forked; /* the thread's birth was recorded */
		};
		struct {
			uint32_t space;
			layout_id layout;
		};
	};
};

typedef VEC(struct version) history;

struct histories {
	struct keymap ids; /* the value is when the pruner found the task gone, or 0 */
	VEC(history) by_id;
};

struct machine_state {
	struct histories threads, processes;
	history kernel;
	struct strtab comms;
	u32_vec last_comms; /* by thread */
	uint32_t spaces;
};
