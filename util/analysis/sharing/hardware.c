/*
 * Collects the accesses of PEBS, IBS and SPE. The first scan counts, and finds the lines that were
 * fetched from another CPU's cache; the second keeps every access to the worst of those.
 */
#include "util/analysis/sharing/spots.h"

#include "arch/operation.h"
#include "util/analysis/sharing/census.h"
#include "util/base/sort.h"
#include "util/data/data_src.h"

enum {
	MOST_LINES = 4096,
	/* With no word of transfers, two samples this close in nanoseconds count as at once. */
	AT_ONCE = 1000000,
};

/* The cost of each line, by whether a sample can show where its line came from. */
enum {
	BY_TRANSFERS,
	BY_MISSES,
	RANKINGS
};

struct hardware_worker {
	struct census census;
	struct keymap kinds; /* from a data source and its gaps to samples and cycles */
	struct keymap lines[RANKINGS];
	bool sees_transfers;

	struct spots spots;
	VEC(struct ranked) times; /* of each spot's samples, if no transfers are seen */
	WORKER_PADDING;
};

struct hardware_scan {
	struct contention *contention;
	struct hardware_worker *workers; /* the first also holds the totals */
	unsigned int worker_count;
	unsigned int transfers; /* those that count */
	bool has_latencies;
	struct keymap *lines; /* the totals' ranking; the value becomes whether to keep the line */
};

static bool counts_sample(const struct hardware_scan *scan, const struct sample *sample)
{
	return contention_counts(scan->contention, sample) &&
	       (!sample->operation || operation_is_access(sample->operation));
}

static bool is_mapped(struct scanner *scanner, uint64_t address)
{
	return scanner_mapping(scanner, address,
			       (int64_t)address < 0 ? PERF_RECORD_MISC_KERNEL
						    : PERF_RECORD_MISC_USER);
}

static void count_kind(struct hardware_worker *worker, struct scanner *scanner,
		       const struct sample *sample)
{
	bool unmapped = !is_mapped(scanner, sample->ip) || !is_mapped(scanner, sample->addr);
	uint32_t id = keymap_add_sized(&worker->kinds,
				       KEY(sample->data_src, unmapped << 1 | !sample->addr), 2);
	keymap_value(&worker->kinds, id)[0]++;
	keymap_value(&worker->kinds, id)[1] += sample->weight;
}

static void add_kinds(struct memory_counts *counts, struct keymap *kinds)
{
	for (uint32_t id = 0; id < kinds->len; id++) {
		const uint64_t *key = keymap_key(kinds, id), *value = keymap_value(kinds, id);
		memory_counts_add(counts, &(struct like_samples){ key[0], value[0], value[1],
								  key[1] & 1, key[1] >> 1 });
	}
	keymap_clear(kinds);
}

static bool is_load_past_l1(uint64_t data_src)
{
	struct data_src source = data_src_decode(data_src);
	bool in_l1 = source.levels & PERF_MEM_LVL_L1 || source.level_number == PERF_MEM_LVLNUM_L1;
	return source.op & PERF_MEM_OP_LOAD && !(in_l1 && source.levels & PERF_MEM_LVL_HIT);
}

static void survey(void *context, struct scanner *scanner, const struct sample *sample)
{
	const struct hardware_scan *scan = context;
	if (!counts_sample(scan, sample))
		return;
	struct hardware_worker *worker = &scan->workers[scanner->worker];
	census_add(&worker->census, sample, sample->addr);
	count_kind(worker, scanner, sample);
	struct data_src source = data_src_decode(sample->data_src);
	worker->sees_transfers |= source.snoop & ~PERF_MEM_SNOOP_NA || source.snoopx;
	unsigned int transfers = transfers_of(sample->data_src);
	bool listed = worker->sees_transfers ? transfers : is_load_past_l1(sample->data_src);
	if (!listed || !sample->addr)
		return;
	struct memory_id line =
		contention_line(scan->contention, scanner, sample->addr, sample->phys_addr);
	uint64_t *cost = keymap_at(&worker->lines[transfers ? BY_TRANSFERS : BY_MISSES],
				   KEY(line.owner, line.offset));
	if (!transfers || transfers & scan->transfers)
		*cost += sample->weight ?: 1;
}

/* Of equal costs at the edge none is kept, so that the order of arrival plays no part. */
static void choose_lines(struct hardware_scan *scan)
{
	struct keymap *lines = scan->lines;
	uint64_t too_little = scan->contention->options->counts_only ? UINT64_MAX : 0;
	if (lines->len > MOST_LINES && !scan->contention->options->show_all && !too_little) {
		AUTO_FREE struct ranked *costs = xcalloc(lines->len, sizeof(*costs));
		for (uint32_t id = 0; id < lines->len; id++)
			costs[id].key = *keymap_value(lines, id);
		sort_ranked(costs, lines->len);
		too_little = costs[lines->len - MOST_LINES - 1].key;
	}
	struct sharing_basis *basis = &scan->contention->result->basis;
	uint64_t left_out = 0;
	for (uint32_t id = 0; id < lines->len; id++) {
		uint64_t *cost = keymap_value(lines, id);
		if (*cost && *cost <= too_little && basis->sees_transfers) {
			basis->minor++;
			left_out += *cost;
		}
		*cost = *cost > too_little;
	}
	basis->minor_cost = contention_percent(scan->contention, left_out);
}

static void finish_survey(struct hardware_scan *scan)
{
	struct contention *contention = scan->contention;
	struct sharing *result = contention->result;
	struct hardware_worker *total = scan->workers, *end = total + scan->worker_count;
	for (struct hardware_worker *part = total; part < end; part++) {
		add_kinds(&result->counts, &part->kinds);
		result->basis.sees_transfers |= part->sees_transfers;
	}
	size_t ranking = result->basis.sees_transfers ? BY_TRANSFERS : BY_MISSES;
	scan->lines = &total->lines[ranking];
	for (struct hardware_worker *part = total + 1; part < end; part++) {
		census_merge(&total->census, &part->census);
		struct keymap *lines = &part->lines[ranking];
		for (uint32_t id = 0; id < lines->len; id++)
			*keymap_at(scan->lines, keymap_key(lines, id)) += *keymap_value(lines, id);
		keymap_release(lines);
	}
	census_finish(&total->census, &result->basis);
	for (enum transfer kind = 0; kind < TRANSFER_KINDS; kind++)
		contention->total_cost += result->counts.latencies[kind].cycles;
	scan->has_latencies = contention->total_cost;
	contention->total_cost = contention->total_cost ?: result->counts.loads;
	contention->proven = result->basis.sees_transfers;
	result->basis.shared_lines = contention->proven ? scan->lines->len : 0;
	choose_lines(scan);
}

static void collect(void *context, struct scanner *scanner, const struct sample *sample)
{
	const struct hardware_scan *scan = context;
	if (!counts_sample(scan, sample) || !sample->addr)
		return;
	struct hardware_worker *worker = &scan->workers[scanner->worker];
	struct memory_id line =
		contention_line(scan->contention, scanner, sample->addr, sample->phys_addr);
	const uint64_t key[] = { line.owner, line.offset };
	uint32_t id = keymap_probe(scan->lines, key, 2, keymap_hash(key, 2));
	if (id == KEYMAP_ABSENT)
		return;
	if (scan->contention->proven)
		count_kind(worker, scanner, sample);
	struct access access;
	if (!*keymap_value(scan->lines, id) ||
	    access_read(scanner, sample, &access) != ACCESS_FOUND)
		return;
	access.address = sample->addr;
	id = spots_find(&worker->spots, scanner, sample, line, &access, sample->data_src);
	worker->spots.all.at[id].samples++;
	worker->spots.all.at[id].cycles += sample->weight;
	if (!scan->contention->proven)
		vec_push(&worker->times, (struct ranked){ sample->time, id });
}

/* How often a sample follows one of another thread, if the threads' samples mix freely. */
static double chance_of_change(const struct contended_line *line)
{
	double all = 0, same = 0, own = 0;
	bool written = false;
	for (const struct spot *spot = line->spots; spot < line->spots + line->spot_count; spot++) {
		if (spot > line->spots && spot->task.tid != spot[-1].task.tid)
			own = 0;
		same += (double)spot->samples * (2 * own + (double)spot->samples);
		own += (double)spot->samples;
		all += (double)spot->samples;
		written |= spot->access.flags & ACCESS_STORE;
	}
	return written ? all - same / all : 0;
}

/* Without transfers to go by, contention is threads whose samples on a line alternate. */
static void count_meetings(struct hardware_scan *scan)
{
	struct contention *contention = scan->contention;
	struct spot *spots = contention->spots.all.at;
	AUTO_FREE const struct ranked **latest = xcalloc(contention->lines.len, sizeof(*latest));
	vec_sort(&scan->workers->times, compare_spot_times);
	vec_for_each(now, &scan->workers->times) {
		const struct spot *spot = &spots[now->value];
		size_t index = PARTITION_POINT(contention->lines.len, i,
					       contention->lines.at[i].spots <= spot) -
			       1;
		const struct ranked *before = latest[index];
		latest[index] = now;
		if (before && now->key - before->key <= AT_ONCE &&
		    spots[before->value].task.tid != spot->task.tid &&
		    spots[before->value].cpu != spot->cpu)
			contention->lines.at[index].meetings.seen[0]++;
	}
	vec_for_each(line, &contention->lines) {
		line->meetings.by_chance[0] = chance_of_change(line);
		if (!line->meetings.seen[0] || !line->meetings.by_chance[0])
			line->cost = 0;
		contention->result->basis.shared_lines += line->meetings.by_chance[0] > 0;
	}
}

static void finish_collecting(struct hardware_scan *scan)
{
	struct contention *contention = scan->contention;
	struct hardware_worker *total = scan->workers;
	AUTO_VEC u32_vec ids = {};
	for (struct hardware_worker *part = total; part < total + scan->worker_count; part++) {
		add_kinds(&contention->result->shared_counts, &part->kinds);
		ids.len = 0;
		spots_merge(&contention->spots, &part->spots, &ids);
		spots_release(&part->spots);
		vec_for_each(time, &part->times)
			time->value = ids.at[time->value];
		if (part != total)
			vec_append(&total->times, part->times.at, part->times.len);
	}
	spots_sort(&contention->spots, &ids);
	vec_for_each(time, &total->times)
		time->value = ids.at[time->value];
	contention_list_lines(contention);
	vec_for_each(line, &contention->lines) {
		for (struct spot *spot = line->spots; spot < line->spots + line->spot_count;
		     spot++) {
			if (contention->proven ? transfers_of(spot->data_src) & scan->transfers
					       : is_load_past_l1(spot->data_src))
				spot->cost =
					scan->has_latencies ? spot->cycles ?: 1 : spot->samples;
			line->cost += spot->cost;
		}
	}
	if (!contention->proven)
		count_meetings(scan);
}

static void hardware_scan_release(struct hardware_scan *scan)
{
	for (unsigned int i = 0; i < scan->worker_count; i++) {
		struct hardware_worker *worker = &scan->workers[i];
		keymap_release(&worker->census.runners);
		keymap_release(&worker->kinds);
		keymap_release(&worker->lines[BY_TRANSFERS]);
		keymap_release(&worker->lines[BY_MISSES]);

		spots_release(&worker->spots);
		vec_release(&worker->times);
	}
	free(scan->workers);
}

struct error *contention_from_hardware(struct contention *contention)
{
	AUTO(hardware_scan_release)
	struct hardware_scan scan = { contention, xcalloc(workers_count(), sizeof(*scan.workers)),
				      workers_count(), contention->options->transfers ?: ~0U };
	for (unsigned int i = 0; i < scan.worker_count; i++)
		scan.workers[i] =
			(struct hardware_worker){ .kinds = KEYMAP(2, 2),
						  .lines = { KEYMAP(2, 1), KEYMAP(2, 1) } };
	TRY(profile_scan(contention->profile, &(struct visitor){ &scan, survey }));
	finish_survey(&scan);
	if (!scan.lines->len)
		return nullptr;
	TRY(profile_scan(contention->profile, &(struct visitor){ &scan, collect }));
	finish_collecting(&scan);
	return nullptr;
}
