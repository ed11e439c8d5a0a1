/*
 * The per-sample half of a flame graph. A histogram counts stacks of addresses, and a large program
 * has nearly one for each sample. Here an address becomes its function at once, wherever that is
 * all that will be known of it, so the tables stay small enough for the CPU's caches.
 */
#pragma once

#include "util/profile/address_cache.h"
#include "util/view/export/selection.h"

/* Two words. */
struct flame_site {
	union {
		uint64_t offset;
		const struct symbol *symbol; /* or null */
	};
	uint32_t dso;
	uint8_t is_kernel;
	uint8_t is_named;     /* it has `symbol`, and not `offset` */
	uint16_t has_inlines; /* they are wanted, and its binary may have some */
};

/* A counted stack has these items, then its sites, innermost first. */
enum flame_item {
	FLAME_ITEM_EVENT,
	FLAME_ITEM_COMM,
	FLAME_ITEM_CUT,
	FLAME_ITEM_SITES,
};

struct flame_weight {
	uint64_t samples, period;
};

struct flame_worker {
	struct keymap sites;
	struct id_lists stacks;
	VEC(struct flame_weight) weights; /* by stack */
	struct address_cache *recent;
	VEC(uint8_t) sources; /* by dso: 0 until it is known, then 1 plus whether it has any */
	u32_vec items;
	WORKER_PADDING;
};

struct flame_counts {
	struct selection selection;
	VEC(struct flame_worker) workers;
};

/* Release the counts even if this fails. */
struct error *flame_count(struct flame_counts *counts, struct profile *profile,
			  const struct export_options *options);
void flame_worker_release(struct flame_worker *worker);
void flame_counts_release(struct flame_counts *counts);

static inline struct flame_site flame_site_at(const struct flame_worker *worker, uint32_t id)
{
	struct flame_site site;
	memcpy(&site, keymap_key(&worker->sites, id), sizeof(site));
	return site;
}
