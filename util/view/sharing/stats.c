/* The tables of `perf c2c report --stats`, with its labels. */
#include "util/view/sharing/text.h"

#include <inttypes.h>

struct stat_row {
	const char *label;
	uint64_t count;
};

static void add_title(struct text *text, const char *title)
{
	static const char rule[] = "=================================================\n";
	text_printf(text, "%s%-49s\n%s", rule, title, rule);
}

static void add_rows(struct text *text, const struct stat_row *rows, size_t count)
{
	for (size_t i = 0; i < count; i++)
		text_printf(text, "  %-34s: %10" PRIu64 "\n", rows[i].label, rows[i].count);
}

static void add_all_samples(const struct memory_counts *c, struct text *text)
{
	uint64_t local_hitm = c->transfers[TRANSFER_LOCAL_HITM];
	uint64_t remote_hitm = c->transfers[TRANSFER_REMOTE_HITM];
	uint64_t llc_misses = c->local_dram + c->remote_dram + c->remote_hits + remote_hitm;
	const struct stat_row loads[] = {
		{ "Total records", c->records },
		{ "Locked Load/Store Operations", c->locked },
		{ "Load Operations", c->loads },
		{ "Loads - uncacheable", c->load_uncached },
		{ "Loads - IO", c->load_io },
		{ "Loads - Miss", c->load_miss },
		{ "Loads - no mapping", c->load_no_address },
		{ "Load Fill Buffer Hit", c->fill_buffer_hits },
		{ "Load L1D hit", c->l1_hits },
		{ "Load L2D hit", c->l2_hits },
		{ "Load LLC hit", c->llc_hits + local_hitm },
		{ "Load Local HITM", local_hitm },
		{ "Load Remote HITM", remote_hitm },
		{ "Load Remote HIT", c->remote_hits },
		{ "Load Local DRAM", c->local_dram },
		{ "Load Remote DRAM", c->remote_dram },
		{ "Load MESI State Exclusive", c->exclusive },
		{ "Load MESI State Shared", c->shared },
		{ "Load LLC Misses", llc_misses },
		{ "Load access blocked by data", c->blocked_by_data },
		{ "Load access blocked by address", c->blocked_by_address },
		{ "Load HIT Local Peer", c->transfers[TRANSFER_LOCAL_PEER] },
		{ "Load HIT Remote Peer", c->transfers[TRANSFER_REMOTE_PEER] },
	};
	const struct stat_row misses[] = {
		{ "LLC Misses to Local DRAM", c->local_dram },
		{ "LLC Misses to Remote DRAM", c->remote_dram },
		{ "LLC Misses to Remote cache (HIT)", c->remote_hits },
		{ "LLC Misses to Remote cache (HITM)", remote_hitm },
	};
	const struct stat_row stores[] = {
		{ "Store Operations", c->stores },
		{ "Store - uncacheable", c->store_uncached },
		{ "Store - no mapping", c->store_no_address },
		{ "Store L1D Hit", c->store_l1_hits },
		{ "Store L1D Miss", c->store_l1_misses },
		{ "Store No available memory level", c->store_no_level },
		{ "No Page Map Rejects", c->unmapped },
		{ "Unable to parse data source", c->unparsed },
	};
	add_title(text, "            Trace Event Information");
	add_rows(text, loads, ARRAY_LEN(loads));
	for (size_t i = 0; i < ARRAY_LEN(misses); i++)
		text_printf(text, "  %-34s: %10.1f%%\n", misses[i].label,
			    llc_misses ? (double)misses[i].count / (double)llc_misses * 100 : 0);
	add_rows(text, stores, ARRAY_LEN(stores));
}

static void add_shared_lines(const struct sharing *sharing, struct text *text)
{
	const struct memory_counts *c = &sharing->shared_counts;
	const struct stat_row rows[] = {
		{ "Total Shared Cache Lines",
		  sharing->basis.sees_transfers ? sharing->basis.shared_lines : 0 },
		{ "Load HITs on shared lines", c->loads },
		{ "Fill Buffer Hits on shared lines", c->fill_buffer_hits },
		{ "L1D hits on shared lines", c->l1_hits },
		{ "L2D hits on shared lines", c->l2_hits },
		{ "LLC hits on shared lines", c->llc_hits + c->transfers[TRANSFER_LOCAL_HITM] },
		{ "Load hits on peer cache or nodes", memory_counts_peer(c) },
		{ "Locked Access on shared lines", c->locked },
		{ "Blocked Access on shared lines", c->blocked_by_data + c->blocked_by_address },
		{ "Store HITs on shared lines", c->stores },
		{ "Store L1D hits on shared lines", c->store_l1_hits },
		{ "Store No available memory level", c->store_no_level },
		{ "Total Merged records", memory_counts_hitm(c) + c->stores },
	};
	add_title(text, "    Global Shared Cache Line Event Information");
	add_rows(text, rows, ARRAY_LEN(rows));
}

void sharing_add_stats(const struct sharing *sharing, struct text *text)
{
	add_all_samples(&sharing->counts, text);
	text_putc(text, '\n');
	add_shared_lines(sharing, text);
	text_putc(text, '\n');
	add_title(text, "                 c2c details");
	vec_for_each(event, &sharing->events)
		text_printf(text, "%-36s: %s\n", event == sharing->events.at ? "  Events" : "",
			    *event);
}
