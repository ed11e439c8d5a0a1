/* Where a memory access was served: the fields of perf_mem_data_src, and perf's text for them. */
#pragma once

#include <linux/perf_event.h>

#include "util/base/text.h"

/* Values that the kernel's header may not have. */
enum {
	DATA_SRC_LEVEL_L2_MHB = 5,
	DATA_SRC_LEVEL_SIDE_CACHE = 6,
	DATA_SRC_LEVEL_UNCACHED = 8,
};

struct data_src {
	uint8_t op;	      /* PERF_MEM_OP_* */
	uint16_t levels;      /* PERF_MEM_LVL_*: the older encoding, and hit or miss for both */
	uint8_t snoop;	      /* PERF_MEM_SNOOP_* */
	uint8_t lock;	      /* PERF_MEM_LOCK_* */
	uint8_t tlb;	      /* PERF_MEM_TLB_* */
	uint8_t level_number; /* one PERF_MEM_LVLNUM_* or DATA_SRC_LEVEL_*; 0 in old files */
	bool remote;
	uint8_t snoopx;	 /* PERF_MEM_SNOOPX_* */
	uint8_t blocked; /* PERF_MEM_BLK_* */
	uint8_t hops;	 /* one PERF_MEM_HOPS_* */
};

static inline struct data_src data_src_decode(uint64_t value)
{
	return (struct data_src){
		.op = value >> PERF_MEM_OP_SHIFT & 0x1f,
		.levels = value >> PERF_MEM_LVL_SHIFT & 0x3fff,
		.snoop = value >> PERF_MEM_SNOOP_SHIFT & 0x1f,
		.lock = value >> PERF_MEM_LOCK_SHIFT & 3,
		.tlb = value >> PERF_MEM_TLB_SHIFT & 0x7f,
		.level_number = value >> PERF_MEM_LVLNUM_SHIFT & 0xf,
		.remote = value >> PERF_MEM_REMOTE_SHIFT & 1,
		.snoopx = value >> PERF_MEM_SNOOPX_SHIFT & 3,
		.blocked = value >> PERF_MEM_BLK_SHIFT & 7,
		.hops = value >> PERF_MEM_HOPS_SHIFT & 7,
	};
}

enum data_src_part {
	DATA_SRC_OP,	  /* "LOAD" */
	DATA_SRC_LEVEL,	  /* "L2 hit" */
	DATA_SRC_SNOOP,	  /* "HitM" */
	DATA_SRC_TLB,	  /* "L1 or L2 hit" */
	DATA_SRC_LOCK,	  /* "Yes" */
	DATA_SRC_BLOCKED, /* " Data": perf puts a space before each word */
	DATA_SRC_PARTS,
};

void text_add_data_src_part(struct text *text, uint64_t value, enum data_src_part part);
/* Every part, as `perf script` prints it after the number: "|OP LOAD|LVL L1 hit|...". */
void text_add_data_src(struct text *text, uint64_t value);
