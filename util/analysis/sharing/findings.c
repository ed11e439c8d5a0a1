/* Groups contended lines into findings: many lines that each cost little can be one bug. */
#include "util/analysis/sharing/naming.h"

#include "util/analysis/places.h"
#include "util/base/progress.h"

/* Below this, a line or an instruction is not worth reading debug information for. */
constexpr double LEAST_NAMED_PERCENT = 0.1;
constexpr double LEAST_UNRESOLVED_PERCENT = 1.0;
/* The least part of the cost that the lesser kind of sharing has in a verdict of "both". */
constexpr double LEAST_SHARE_FOR_BOTH = 0.25;

struct named_line {
	const struct contended_line *line;
	size_t first, count; /* of its named spots */
	uint32_t leader;     /* another line of its group, or itself */
	uint64_t address;
};

struct conclusion {
	struct contention *contention;
	struct namer namer;
	named_spot_vec spots;
	VEC(struct named_line) lines;
};

static uint64_t *place_cost(struct keymap *costs, struct place place)
{
	uint64_t key[PLACE_WORDS];
	place_pack(place, key);
	return keymap_at(costs, key);
}

/* Among many samples, no rival nearby is an answer. Among a few, it is not. */
static void note_unjudged(const struct contention *contention, const struct contended_line *line)
{
	struct sharing_basis *basis = &contention->result->basis;
	double percent = contention_percent(contention, line->exposure);
	if (percent && percent / 100 * (double)basis->samples < FEW_SAMPLES) {
		basis->thin++;
		basis->thin_cost += percent;
	}
}

static void choose_lines(struct conclusion *conclusion)
{
	struct contention *contention = conclusion->contention;
	double least = MIN(LEAST_NAMED_PERCENT, contention->result->percent_limit / 10);
	AUTO(keymap_release) struct keymap costs = KEYMAP(PLACE_WORDS, 1);
	vec_for_each(spot, &contention->spots.all)
		*place_cost(&costs, spot->access.place) += spot->cost;
	vec_for_each(line, &contention->lines) {
		const struct spot *end = line->spots + line->spot_count;
		uint64_t most = line->cost;
		for (const struct spot *spot = line->spots; spot < end; spot++)
			most = MAX(most, spot->cost ? *place_cost(&costs, spot->access.place) : 0);
		if (!line->cost || contention_percent(contention, most) < least) {
			note_unjudged(contention, line);
			continue;
		}
		vec_push(&conclusion->lines, (struct named_line){ .line = line });
		for (const struct spot *spot = line->spots; spot < end; spot++)
			if (spot->samples || spot->evidence)
				namer_ask(&conclusion->namer, spot->access.place);
	}
}

static void name_lines(struct conclusion *conclusion)
{
	uint32_t span = conclusion->contention->result->span;
	vec_for_each(line, &conclusion->lines) {
		line->first = conclusion->spots.len;
		namer_line(&conclusion->namer, line->line, &conclusion->spots);
		line->count = conclusion->spots.len - line->first;
		struct named_spot *spots = conclusion->spots.at + line->first;
		classify_overlaps(spots, line->count, span);
		line->address = spots->spot->access.address - spots->line_offset;
		line->leader = line - conclusion->lines.at;
	}
}

static uint32_t leader_of(struct named_line *lines, uint32_t index)
{
	while (lines[index].leader != index)
		index = lines[index].leader = lines[lines[index].leader].leader;
	return index;
}

static uint64_t hash_of(const char *string)
{
	uint64_t hash = 0;
	for (; string && *string; string++)
		hash = hash_mix(hash, (uint8_t)*string);
	return hash;
}

/* Equal for spots that are the same bug: by type and field, else by variable, else by code. */
static void kinship_key(const struct named_spot *named, uint64_t *key)
{
	const struct sharing_data *data = &named->data;
	key[0] = key[1] = key[2] = 0;
	if (data->field) {
		key[1] = data->type->id;
		key[2] = hash_of(data->field);
	} else if (data->object == OBJECT_GLOBAL && data->object_name) {
		key[2] = hash_of(data->object_name);
	} else {
		place_pack(named->spot->access.place, key);
	}
}

static int compare_lines(const void *left, const void *right)
{
	const struct named_line *a = left, *b = right;
	return COMPARE(a->leader, b->leader) ?: COMPARE(b->line->cost, a->line->cost) ?:
							COMPARE(a->line, b->line);
}

/* Puts the lines of each group together, the worst first. */
static void group_lines(struct conclusion *conclusion)
{
	struct named_line *lines = conclusion->lines.at;
	AUTO(keymap_release) struct keymap first_lines = KEYMAP(3, 1);
	for (uint32_t index = 0; index < conclusion->lines.len; index++) {
		const struct named_spot *spots = conclusion->spots.at + lines[index].first;
		for (const struct named_spot *named = spots; named < spots + lines[index].count;
		     named++) {
			uint64_t key[3];
			kinship_key(named, key);
			if (!named->spot->cost)
				continue;
			uint64_t *first = keymap_at(&first_lines, key);
			*first = *first ?: index + 1;
			uint32_t leader = leader_of(lines, index);
			lines[leader].leader = leader_of(lines, *first - 1);
		}
	}
	for (uint32_t index = 0; index < conclusion->lines.len; index++)
		lines[index].leader = leader_of(lines, index);
	vec_sort(&conclusion->lines, compare_lines);
}

/* A finding while its lines are added. */
struct draft {
	struct sharing_finding finding;
	struct keymap accesses; /* to the index of each, plus 1 */
	double scale;		/* of its spots' costs */
	double false_cost, true_cost;
};

static struct sharing_access *access_for(struct conclusion *conclusion, struct draft *draft,
					 const struct named_spot *named)
{
	const struct spot *spot = named->spot;
	struct sharing_code code = namer_code(&conclusion->namer, spot->access.place);
	const struct sharing_data *data = &named->data;
	/* The same field is at different offsets in the lines of an array. */
	bool in_worst_line = draft->finding.line_count == 1;
	uint64_t where = in_worst_line || !data->type ? named->line_offset : UINT64_MAX;
	uint64_t key[] = { spot->task.tid, sharing_code_id(&code) ^ spot->access.size,
			   hash_mix(data->type ? data->type->id : 0, data->offset), UINT64_MAX };
	uint64_t *like = keymap_at(&draft->accesses, key);
	uint64_t row = *like = *like ?: draft->finding.accesses.len + 1;
	if (where != UINT64_MAX) {
		key[3] = where;
		uint64_t *same = keymap_at(&draft->accesses, key);
		row = *same = *same ?: draft->finding.accesses.len + 1;
	}
	if (row <= draft->finding.accesses.len)
		return &draft->finding.accesses.at[row - 1];
	const struct machine *machine = conclusion->contention->profile->machine;
	struct comm_buffer buffer;
	return vec_push(&draft->finding.accesses,
			(struct sharing_access){
				.pid = spot->task.pid,
				.tid = spot->task.tid,
				.comm = printable(conclusion->contention->result,
						  machine_comm(machine, spot->task.comm, &buffer)),
				.address = spot->access.address,
				.line_offset = named->line_offset,
				.size = spot->access.size,
				.in_worst_line = in_worst_line,
				.data = *data,
				.code = code,
			});
}

static void add_spot(struct conclusion *conclusion, struct draft *draft,
		     const struct named_spot *named)
{
	const struct spot *spot = named->spot;
	struct sharing_access *access = access_for(conclusion, draft, named);
	double cost = draft->scale * contention_percent(conclusion->contention, spot->cost);
	draft->finding.cost += cost;
	if (cost > access->cost)
		access->code.place = spot->access.place;
	access->cost += cost;
	access->samples += spot->samples;
	access->evidence += spot->evidence;
	access->reads |= spot->access.flags & ACCESS_LOAD;
	access->writes |= spot->access.flags & ACCESS_STORE;
	access->atomic |= spot->access.flags & ACCESS_ATOMIC;
	access->overlaps |= named->overlaps;
	if (spot->cpu != SAMPLE_NO_ID)
		sorted_insert(&access->cpus, spot->cpu);
	if (conclusion->contention->result->source != SHARING_TIMER) {
		struct like_samples samples = { spot->data_src, spot->samples, spot->cycles };
		memory_counts_add(&access->counts, &samples);
		memory_counts_add(&draft->finding.counts, &samples);
	}
	draft->false_cost += cost * named->false_share;
	draft->true_cost += cost * named->true_share;
}

static enum verdict verdict_of(double wrongly, double rightly)
{
	if (!wrongly && !rightly)
		return VERDICT_UNKNOWN;
	if (MIN(wrongly, rightly) >= LEAST_SHARE_FOR_BOTH * (wrongly + rightly))
		return VERDICT_BOTH;
	return wrongly > rightly ? VERDICT_FALSE : VERDICT_TRUE;
}

static int compare_accesses(const void *left, const void *right)
{
	const struct sharing_access *a = left, *b = right;
	return COMPARE(b->in_worst_line, a->in_worst_line) ?:
	       COMPARE(a->line_offset, b->line_offset) ?: COMPARE(a->tid, b->tid) ?:
	       COMPARE(a->code.place.dso, b->code.place.dso) ?:
	       COMPARE(a->code.place.offset, b->code.place.offset) ?:
	       COMPARE(a->address, b->address);
}

/* True sharing is about the bytes that are shared, though a reader beside them may pay the most. */
static const struct sharing_access *choose_subject(const struct sharing_finding *finding)
{
	const struct sharing_access *best = finding->accesses.at;
	vec_for_each(access, &finding->accesses) {
		int shared =
			finding->verdict == VERDICT_TRUE ? access->overlaps - best->overlaps : 0;
		if (access->in_worst_line && (shared ?: COMPARE(access->cost, best->cost)) > 0)
			best = access;
	}
	return best;
}

static void add_finding(struct conclusion *conclusion, const struct named_line *lines, size_t count,
			double scale)
{
	struct contention *contention = conclusion->contention;
	struct draft draft = { { .address = lines->address }, KEYMAP(4, 1), scale };
	for (const struct named_line *line = lines; line < lines + count; line++) {
		draft.finding.line_count++;
		for (size_t i = 0; i < line->count; i++)
			add_spot(conclusion, &draft, &conclusion->spots.at[line->first + i]);
	}
	keymap_release(&draft.accesses);
	draft.finding.verdict = verdict_of(draft.false_cost, draft.true_cost);
	/* Only hardware can know of contention without seeing both sides. */
	if (draft.finding.verdict == VERDICT_UNKNOWN && !contention->proven) {
		contention->result->basis.thin += count;
		contention->result->basis.thin_cost += draft.finding.cost;
		finding_release(&draft.finding);
		return;
	}
	struct sharing_finding *finding = vec_push(&contention->result->findings, draft.finding);
	if (finding->verdict == VERDICT_FALSE || finding->verdict == VERDICT_BOTH)
		finding->false_cost = draft.false_cost;
	contention->result->false_cost += finding->false_cost;
	vec_sort(&finding->accesses, compare_accesses);
	finding->subject = choose_subject(finding);
	measure_distance(&contention->profile->recording->features, finding);
	suggest_fix(contention->result, finding);
}

static void judge_group(struct conclusion *conclusion, const struct named_line *lines, size_t count)
{
	struct contention *contention = conclusion->contention;
	struct sharing_basis *basis = &contention->result->basis;
	struct meetings meetings = {};
	uint64_t sum = 0, exposure = 0;
	for (const struct named_line *line = lines; line < lines + count; line++) {
		meetings_add(&meetings, &line->line->meetings);
		sum += line->line->cost;
		exposure += MAX(line->line->cost, line->line->exposure);
	}
	/* A rival that roams over many lines is seldom sampled on any one: that hides some cost. */
	double scale = MIN((double)count, (double)exposure / (double)sum);
	double cost = scale * contention_percent(contention, sum);
	enum concurrence concurrence =
		contention->proven ? CONCURRENCE_AT_ONCE : meetings_judge(&meetings);
	if (concurrence == CONCURRENCE_IN_TURNS)
		return;
	if (concurrence == CONCURRENCE_TOO_THIN) {
		basis->thin += count;
		basis->thin_cost += cost;
	} else if (cost < contention->result->percent_limit) {
		basis->minor += count;
		basis->minor_cost += cost;
	} else {
		add_finding(conclusion, lines, count, scale);
	}
}

static bool is_hot_unresolved(const struct contention *contention, uint32_t id)
{
	return contention_percent(contention, *keymap_value(&contention->unresolved, id)) >=
	       LEAST_UNRESOLVED_PERCENT;
}

static void add_unresolved(struct conclusion *conclusion, struct place place, double cost)
{
	struct sharing *result = conclusion->contention->result;
	struct sharing_unresolved next = { namer_data(&conclusion->namer, place),
					   namer_code(&conclusion->namer, place), cost };
	vec_for_each(known, &result->unresolved) {
		if (sharing_code_id(&known->code) == sharing_code_id(&next.code) &&
		    known->data.type_name == next.data.type_name &&
		    known->data.offset == next.data.offset) {
			known->cost += cost;
			known->code.place.offset = MIN(known->code.place.offset, place.offset);
			return;
		}
	}
	vec_push(&result->unresolved, next);
}

static void list_unresolved(struct conclusion *conclusion)
{
	struct contention *contention = conclusion->contention;
	uint64_t sum = 0;
	for (uint32_t id = 0; id < contention->unresolved.len; id++) {
		uint64_t cost = *keymap_value(&contention->unresolved, id);
		sum += cost;
		if (is_hot_unresolved(contention, id))
			add_unresolved(conclusion, places_get(&contention->unresolved, id),
				       contention_percent(contention, cost));
	}
	contention->result->basis.unresolved = contention_percent(contention, sum);
}

static int compare_findings(const void *left, const void *right)
{
	const struct sharing_finding *a = left, *b = right;
	return COMPARE(b->cost, a->cost) ?: COMPARE(a->address, b->address) ?:
						    COMPARE(a->subject->tid, b->subject->tid);
}

static int compare_unresolved(const void *left, const void *right)
{
	const struct sharing_unresolved *a = left, *b = right;
	return COMPARE(b->cost, a->cost) ?: COMPARE(a->code.place.dso, b->code.place.dso) ?:
		       COMPARE(a->code.place.offset, b->code.place.offset);
}

void contention_conclude(struct contention *contention)
{
	struct conclusion conclusion = { contention, namer_create(contention) };
	AUTO(progress_end) struct progress progress = {};
	progress_begin(&progress, "naming the contended lines");
	choose_lines(&conclusion);
	for (uint32_t id = 0; id < contention->unresolved.len; id++)
		if (is_hot_unresolved(contention, id))
			namer_ask(&conclusion.namer, places_get(&contention->unresolved, id));
	namer_resolve(&conclusion.namer);
	name_lines(&conclusion);
	group_lines(&conclusion);
	const struct named_line *lines = conclusion.lines.at;
	for (size_t first = 0, end = 0; first < conclusion.lines.len; first = end) {
		while (end < conclusion.lines.len && lines[end].leader == lines[first].leader)
			end++;
		judge_group(&conclusion, lines + first, end - first);
	}
	list_unresolved(&conclusion);
	vec_sort(&contention->result->findings, compare_findings);
	vec_sort(&contention->result->unresolved, compare_unresolved);
	namer_release(&conclusion.namer);
	vec_release(&conclusion.spots);
	vec_release(&conclusion.lines);
}
