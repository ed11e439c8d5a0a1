#include "util/analysis/sharing/counts.h"

#include "util/data/data_src.h"

static bool hits(struct data_src source, unsigned int levels)
{
	return source.levels & PERF_MEM_LVL_HIT && source.levels & levels;
}

/* With hops, the remote bit can mean another core of the same node. */
static bool is_just_remote(struct data_src source)
{
	return source.remote && !source.hops;
}

static bool from_remote_cache(struct data_src source)
{
	return source.levels & (PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2) ||
	       is_just_remote(source);
}

unsigned int transfers_of(uint64_t data_src)
{
	struct data_src source = data_src_decode(data_src);
	bool modified = source.snoop & PERF_MEM_SNOOP_HITM;
	bool peer = source.snoopx & PERF_MEM_SNOOPX_PEER;
	if (!(source.op & PERF_MEM_OP_LOAD) || (!modified && !peer))
		return 0;
	bool local = hits(source, PERF_MEM_LVL_L2 | PERF_MEM_LVL_L3);
	bool remote = from_remote_cache(source) && !(source.snoop & PERF_MEM_SNOOP_HIT);
	return (local && modified) << TRANSFER_LOCAL_HITM | (local && peer) << TRANSFER_LOCAL_PEER |
	       (remote && modified) << TRANSFER_REMOTE_HITM |
	       (remote && !modified) << TRANSFER_REMOTE_PEER;
}

static void add_loads(struct memory_counts *counts, struct data_src source,
		      const struct like_samples *samples)
{
	uint64_t n = samples->count;
	unsigned int transfers = transfers_of(samples->data_src);
	bool clean = !(source.snoop & PERF_MEM_SNOOP_HITM);
	bool snoop_hit = source.snoop & PERF_MEM_SNOOP_HIT;
	bool local_dram = hits(source, PERF_MEM_LVL_LOC_RAM);
	bool remote_dram = hits(source, PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2) ||
			   (source.levels & PERF_MEM_LVL_HIT && is_just_remote(source));
	counts->load_uncached += n * hits(source, PERF_MEM_LVL_UNC);
	counts->load_io += n * hits(source, PERF_MEM_LVL_IO);
	counts->load_miss += source.levels & PERF_MEM_LVL_MISS ? n : 0;
	counts->fill_buffer_hits += n * hits(source, PERF_MEM_LVL_LFB);
	counts->l1_hits += n * hits(source, PERF_MEM_LVL_L1);
	counts->l2_hits += n * (clean && hits(source, PERF_MEM_LVL_L2));
	counts->llc_hits += n * (clean && hits(source, PERF_MEM_LVL_L3));
	counts->remote_hits += n * ((snoop_hit && from_remote_cache(source)) ||
				    transfers & 1 << TRANSFER_REMOTE_PEER);
	counts->local_dram += n * local_dram;
	counts->remote_dram += n * remote_dram;
	*(snoop_hit ? &counts->shared : &counts->exclusive) += n * (local_dram + remote_dram);
	/* perf counts a local transfer once for each level that the sample names. */
	unsigned int levels = hits(source, PERF_MEM_LVL_L2) + hits(source, PERF_MEM_LVL_L3);
	for (enum transfer kind = 0; kind < TRANSFER_NONE; kind++) {
		bool local = kind == TRANSFER_LOCAL_HITM || kind == TRANSFER_LOCAL_PEER;
		counts->transfers[kind] += n * (transfers >> kind & 1) * (local ? levels : 1);
	}
	struct latency *latency = &counts->latencies[__builtin_ctz(transfers | 1 << TRANSFER_NONE)];
	latency->loads += n;
	latency->cycles += samples->cycles;
}

static void add_stores(struct memory_counts *counts, struct data_src source, uint64_t n)
{
	counts->store_uncached += n * hits(source, PERF_MEM_LVL_UNC);
	counts->store_l1_hits += n * hits(source, PERF_MEM_LVL_L1);
	counts->store_l1_misses +=
		n * (source.levels & PERF_MEM_LVL_MISS && source.levels & PERF_MEM_LVL_L1);
	counts->store_no_level += source.levels & PERF_MEM_LVL_NA ? n : 0;
}

void memory_counts_add(struct memory_counts *counts, const struct like_samples *samples)
{
	struct data_src source = data_src_decode(samples->data_src);
	uint64_t n = samples->count;
	bool loads = source.op & PERF_MEM_OP_LOAD;
	counts->records += n;
	counts->locked += source.lock & PERF_MEM_LOCK_LOCKED ? n : 0;
	counts->blocked_by_data += source.blocked & PERF_MEM_BLK_DATA ? n : 0;
	counts->blocked_by_address += source.blocked & PERF_MEM_BLK_ADDR ? n : 0;
	if (!loads && !(source.op & PERF_MEM_OP_STORE)) {
		counts->unparsed += n;
		return;
	}
	*(loads ? &counts->loads : &counts->stores) += n;
	if (samples->no_address) {
		*(loads ? &counts->load_no_address : &counts->store_no_address) += n;
		return;
	}
	counts->unmapped += n * samples->unmapped;
	if (loads)
		add_loads(counts, source, samples);
	else
		add_stores(counts, source, n);
}
