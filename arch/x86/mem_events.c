#include "arch/mem_events.h"

static const struct mem_hardware pebs = {
	.name = "pebs",
	.title = "Intel PEBS",
	.pmus = { "cpu", "cpu_core", "cpu_atom" },
	.events = {
		{ "ldlat-loads", MEM_KIND_LOADS, .alias = "mem-loads", .leader = "mem-loads-aux" },
		{ "ldlat-stores", MEM_KIND_STORES, .alias = "mem-stores" },
	},
	.latency = { "ldlat", .least = 3, .most = UINT16_MAX, .usual = 30 },
	.precise = true,
};

static const struct mem_hardware ibs = {
	.name = "ibs",
	.title = "AMD IBS",
	.pmus = { "ibs_op" },
	.events = { { "mem-ldst", MEM_KIND_BOTH } },
	.latency = { "ldlat", .capability = "ldlat", .least = 128, .most = 2048 },
	/* IBS cannot tell privilege levels apart; with this the driver does. */
	.optional_term = "swfilt",
	.period_step = 16,
};

const struct mem_event_ops x86_mem_event_ops = { { &pebs, &ibs } };
