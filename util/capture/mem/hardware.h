/* Fits a description of memory-sampling hardware to this machine's PMUs. */
#pragma once

#include "arch/mem_events.h"
#include "util/base/text.h"
#include "util/capture/events/pmu.h"

typedef VEC(const struct mem_hardware *) mem_hardware_vec;

/* That of every architecture. Sysfs decides which applies, not the host's architecture. */
void mem_hardware_list(mem_hardware_vec *list);

struct mem_request {
	enum mem_kinds kinds;
	uint64_t latency; /* 0 for no filter */
	bool privileged;  /* with the hardware's privileged term */
};

/* Appends events in the syntax of -e. Gives the kinds that they sample: 0 if there are none. */
enum mem_kinds mem_hardware_events(const struct mem_hardware *hardware, struct pmus *pmus,
				   struct mem_request request, struct text *events);
bool mem_hardware_filters_latency(const struct mem_hardware *hardware, struct pmus *pmus);

struct mem_obstacle {
	const char *text; /* the likely cause, with the cure; null if there is no obstacle */
	bool expected;	  /* this is the kind of machine that could have the hardware */
};

/* Why sysfs shows no such hardware. */
struct mem_obstacle mem_hardware_absence(const struct mem_hardware *hardware, struct pmus *pmus);
/* That, or else why the kernel does not open it. */
struct mem_obstacle mem_hardware_obstacle(const struct mem_hardware *hardware, struct pmus *pmus);
