#include "util/binary/symbols/candidates.h"

#include "util/base/sort.h"

constexpr uint64_t LARGEST_SIZE = (UINT64_C(1) << 56) - 1;

enum {
	RADIX_BITS = 8,
	FEW = 16,
	MOST_MAPPED = 2 << 20, /* of a table of names */
};

/* A compiler's library has 200,000, so they are sorted and turned into symbols where they lie. */
struct candidate {
	uint64_t start;
	uint32_t arrival, name;
	uint64_t size : 56; /* without `has_size`, the most that it can be */
	uint64_t has_size : 1;
	uint64_t rank : 3;
	uint64_t table : 1;
};

static_assert(sizeof(struct candidate) == sizeof(struct symbol), "one becomes the other");

void candidates_begin_table(struct candidates *candidates, const struct elf_file *file,
			    const struct elf_symbols *symbols)
{
	candidates->tables[candidates->table_count++] = (struct name_table){ file, symbols->names };
	vec_reserve(&candidates->all, symbols->entries->d_size / sizeof(Elf64_Sym));
}

void candidates_add(struct candidates *candidates, const GElf_Sym *symbol, uint64_t start,
		    uint64_t room)
{
	unsigned int binding = GELF_ST_BIND(symbol->st_info);
	unsigned int strength = binding == STB_WEAK ? 0 : binding == STB_GLOBAL ? 2 : 1;
	vec_push(&candidates->all,
		 (struct candidate){
			 .start = start,
			 .arrival = candidates->all.len,
			 .name = symbol->st_name,
			 .size = MIN(symbol->st_size ?: MIN(room, UINT32_MAX), LARGEST_SIZE),
			 .has_size = symbol->st_size != 0,
			 .rank = (GELF_ST_TYPE(symbol->st_info) != STT_NOTYPE) << 2 | strength,
			 .table = candidates->table_count - 1,
		 });
}

static const char *name_of(const struct candidates *candidates, const struct candidate *candidate)
{
	struct cursor names = candidates->tables[candidate->table].names;
	return candidate->name < names.left ? (const char *)names.at + candidate->name : "";
}

/* By start. Splits on the highest bits that differ, by swapping each item into its bucket. */
static void sort_in_place(struct candidate *items, size_t count)
{
	if (count <= FEW) {
		SORT_FEW(items, count, start);
		return;
	}
	uint64_t differences = 0;
	for (size_t i = 1; i < count; i++)
		differences |= items[i].start ^ items[0].start;
	if (!differences)
		return;
	int bits = MIN(RADIX_BITS, 63 - __builtin_clzll(count));
	int shift = MAX(64 - __builtin_clzll(differences) - bits, 0);
	uint32_t buckets = 1 << bits, next[1 << RADIX_BITS], ends[1 << RADIX_BITS] = {};
	for (size_t i = 0; i < count; i++)
		ends[items[i].start >> shift & (buckets - 1)]++;
	for (uint32_t i = 0, first = 0; i < buckets; first = ends[i++]) {
		next[i] = first;
		ends[i] += first;
	}
	/* What is swapped out waits for the next round, so that no swap depends on the last. */
	for (size_t placed = 0; placed < count;) {
		for (uint32_t i = 0; i < buckets; i++) {
			for (uint32_t at = next[i]; at < ends[i]; at++, placed++) {
				struct candidate item = items[at];
				uint32_t home = next[item.start >> shift & (buckets - 1)]++;
				items[at] = items[home];
				items[home] = item;
			}
		}
	}
	for (uint32_t i = 0, first = 0; i < buckets; first = ends[i++])
		sort_in_place(items + first, ends[i] - first);
}

static void park_names(const struct candidates *candidates)
{
	for (unsigned int i = 0; i < candidates->table_count; i++)
		blob_park(candidates->tables[i].file->blob);
}

/*
 * Scores the name of each candidate that shares its start, in their order: fewer underscores in
 * front are better, and then more letters. The names are read in the file's order.
 */
static uint64_t *score_aliases(const struct candidates *candidates)
{
	const struct candidate *all = candidates->all.at;
	AUTO_VEC VEC(struct ranked) names = {};
	for (size_t i = 0; i < candidates->all.len; i++) {
		if ((i && all[i - 1].start == all[i].start) ||
		    (i + 1 < candidates->all.len && all[i + 1].start == all[i].start))
			vec_push(&names, (struct ranked){ (uintptr_t)name_of(candidates, &all[i]),
							  names.len });
	}
	sort_ranked(names.at, names.len);
	uint64_t *scores = xreallocarray(nullptr, names.len, sizeof(*scores));
	vec_for_each(item, &names) {
		if (item > names.at && item->key / MOST_MAPPED != item[-1].key / MOST_MAPPED)
			park_names(candidates);
		const char *name = (const char *)(uintptr_t)item->key;
		scores[item->value] = (UINT32_MAX - strspn(name, "_")) << 32 | strlen(name);
	}
	if (names.len)
		park_names(candidates);
	return scores;
}

/* Of those at one start, the last to come reaches to the next symbol even if it has no size. */
static size_t best_alias(const struct candidate *group, size_t count, const uint64_t *scores)
{
	size_t last = 0, best = 0;
	for (size_t i = 1; i < count; i++)
		last = group[i].arrival > group[last].arrival ? i : last;
	for (size_t i = 1; i < count; i++) {
		const struct candidate *a = &group[i], *b = &group[best];
		int order = COMPARE(a->has_size || i == last, b->has_size || best == last);
		order = order ?: COMPARE((int)a->rank, (int)b->rank);
		order = order ?: COMPARE(scores[i], scores[best]);
		best = (order ?: COMPARE(b->arrival, a->arrival)) > 0 ? i : best;
	}
	return best;
}

void candidates_choose(struct candidates *candidates, struct symbol_table *table)
{
	struct candidate *all = candidates->all.at;
	size_t count = candidates->all.len, kept = 0;
	sort_in_place(all, count);
	AUTO_FREE uint64_t *scores = score_aliases(candidates);
	for (size_t first = 0, end, scored = 0; first < count; first = end) {
		for (end = first + 1; end < count && all[end].start == all[first].start;)
			end++;
		const struct candidate *best =
			&all[first + best_alias(all + first, end - first, scores + scored)];
		scored += end - first > 1 ? end - first : 0;
		struct symbol symbol = { best->start, best->size, name_of(candidates, best) };
		if (!best->has_size && end < count)
			symbol.size = MIN(symbol.size, all[end].start - symbol.start);
		memcpy(&all[kept++], &symbol, sizeof(symbol));
	}
	table->symbols.at = xreallocarray(STEAL(candidates->all.at), kept, sizeof(struct symbol));
	table->symbols.len = table->symbols.cap = kept;
}
