/*
 * The recorded machine: its threads, and their address spaces at any moment. Side-band records
 * build it, in order, on one thread; between them any number of threads may ask about it.
 */
#pragma once

#include "util/profile/dso.h"
#include "util/profile/layout.h"

/* A thread at one moment. */
struct task {
	uint32_t pid, tid;
	uint32_t comm;	 /* for machine_comm() */
	uint32_t thread; /* one lifetime of the tid, for machine_thread_comm(); or THREAD_UNKNOWN */
	uint32_t space;	 /* its address space: shared by threads, and new after fork and exec */
	layout_id layout, kernel_layout; /* what was mapped in it, and in the kernel */
	uint64_t from, until;		 /* all of this holds for moments in [from, until) */
};

constexpr uint32_t THREAD_UNKNOWN = UINT32_MAX;

/* What a task had mapped for code or data of a PERF_RECORD_MISC mode. */
static inline layout_id task_layout(const struct task *task, unsigned int mode)
{
	return mode == PERF_RECORD_MISC_USER	 ? task->layout
	       : mode == PERF_RECORD_MISC_KERNEL ? task->kernel_layout
						 : LAYOUT_EMPTY;
}

/* The mode that an address has by its half of the address space. */
static inline unsigned int address_mode(uint64_t address)
{
	return (int64_t)address < 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
}

struct machine {
	struct layouts layouts;
	struct dsos dsos;
	uint32_t unloadings; /* by the pruner: what pointed into binaries before one is void */
	struct machine_state *state;
};

/* Both arguments must outlive the machine. */
struct machine *machine_create(const struct binary_options *options,
			       const struct features *features);
void machine_destroy(struct machine *machine);
DEFINE_DROP(machine, machine_destroy)

/* Applies MMAP, MMAP2, COMM, FORK or KSYMBOL, and ignores other records. */
void machine_apply(struct machine *machine, const uint8_t *record, uint64_t moment);

void machine_task(const struct machine *machine, uint32_t pid, uint32_t tid, uint64_t moment,
		  struct task *ret);
/* The pid of a thread that only its tid is known for, or UINT32_MAX. */
uint32_t machine_pid_of(const struct machine *machine, uint32_t tid, uint64_t moment);

/* Room for the name of a thread that has none: ":TID". */
struct comm_buffer {
	char text[16];
};

const char *machine_comm(const struct machine *machine, uint32_t comm, struct comm_buffer *buffer);
/* The same, but a thread that had no name yet gets the first that it was given. */
uint32_t machine_comm_in_hindsight(const struct machine *machine, uint32_t comm);
/* The last name that a thread had; for THREAD_UNKNOWN, the last that the tid had. */
uint32_t machine_thread_comm(const struct machine *machine, uint32_t thread, uint32_t tid);

static inline const struct dso *machine_dso(const struct machine *machine, uint32_t id)
{
	return &machine->dsos.at[id];
}
