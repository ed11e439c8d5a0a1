#include "arch/mem_events.h"

static const struct mem_hardware spe = {
	.name = "spe",
	.title = "Arm SPE",
	.pmus = { "arm_spe" },
	.events = {
		{ "spe-ldst", MEM_KIND_BOTH, .terms = "ts_enable=1,load_filter=1,store_filter=1" },
		{ "spe-load", MEM_KIND_LOADS, .terms = "ts_enable=1,load_filter=1" },
		{ "spe-store", MEM_KIND_STORES, .terms = "ts_enable=1,store_filter=1" },
	},
	.latency = { "min_latency", .most = 4095, .usual = 30 },
	.privileged_term = "pa_enable",
};

const struct mem_event_ops arm64_mem_event_ops = { { &spe } };
