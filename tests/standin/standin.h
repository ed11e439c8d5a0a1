/*
 * A stand-in for the kernel's drivers of PMUs that this machine lacks, preloaded into an unmodified
 * perch. A PMU exists if the tree at SYSFS_PATH has it and a model claims its name. Each of its
 * events is backed by a real timer, so threads, code addresses, times and side-band records are
 * real; the model turns each tick into what the hardware would write. To add a PMU, add a file
 * with a PMU_MODEL().
 *
 *	STANDIN_LOG=FILE	gets a line for each open, refusal and misuse, and totals
 *	STANDIN_ORDINARY=1	treats the caller as an ordinary user at perf_event_paranoid 2
 */
#pragma once

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define NS_PER_CYCLE 40 /* of the counter that the first page of a ring converts */
#define NS_AT_CYCLE_0 1000

struct tick {
	uint64_t ip, time;
	uint32_t pid, tid, cpu;
	uint16_t misc;
};

struct standin_event {
	struct perf_event_attr attr;   /* as it was asked for */
	const struct pmu_model *model; /* null for an event of the real kernel */
	char pmu[64];
	pid_t pid;
	int cpu;
	uint64_t id;
	const struct standin_event *leader; /* null if it is its own; valid only in check() */
	struct standin_ring *ring;
	bool halted; /* by its model, until the next PERF_EVENT_IOC_ENABLE */
};

/* The caller sees `page`; records come from the real ring when it polls or disables. */
struct standin_ring {
	struct perf_event_mmap_page *page, *real;
	size_t mapped_size;
	struct standin_event owner; /* a copy */
	uint8_t *aux;
	size_t aux_size;
	void *model_state; /* freed with the ring */
};

struct pmu_model {
	const char *prefix; /* of the names of its PMUs */
	bool has_aux;
	bool exclusive; /* one event for each CPU or task */
	/* The driver's rules: an errno, or 0. The PMU's CPUs have been checked. */
	int (*check)(const struct standin_event *event);
	void (*tick)(struct standin_event *event, const struct tick *tick);
	/* Optional: the event was disabled. */
	void (*stop)(struct standin_event *event);
};

#define PMU_MODEL(name)                                                                            \
	static const struct pmu_model *const name##_entry                                          \
		__attribute__((used, section("pmu_models"))) = &(name)

bool standin_privileged(void);
[[gnu::format(printf, 1, 2)]] void standin_log(const char *format, ...);
/* The first line of a file in a PMU's folder. False if there is none. */
bool standin_pmu_file(const char *pmu, const char *name, char *line, size_t size);

/* Appends a record to the event's ring: `count` words, then a trailer unless it is a sample. */
void standin_put(const struct standin_event *event, uint32_t type, const struct tick *tick,
		 const uint64_t *words, size_t count);

/* Between the stand-in's own files. */
const struct pmu_model *standin_find_pmu(uint32_t type, char *name, size_t size);
bool standin_pmu_has_cpu(const char *pmu, int cpu);
struct standin_event *standin_event_by_id(uint64_t id);
void standin_ring_init(struct standin_ring *ring);
void standin_ring_pump(struct standin_ring *ring);
