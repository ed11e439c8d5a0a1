#include "util/profile/spe/source.h"

#include <inttypes.h>

#include "arch/arm64/spe/info.h"
#include "arch/arm64/spe/source.h"
#include "util/base/parse.h"
#include "util/data/aux_records.h"
#include "util/profile/spe/itrace.h"
#include "util/profile/spe/turns.h"
#include "util/profile/spe/where.h"

enum {
	/* How many records of a trace say whether its contexts are this recording's tids. */
	CONTEXT_VOTES = 64,
	KNOWN_TASKS = 16,
	FIRST_RECORD_REACH = 64 << 10, /* room for the driver's padding */
	/* A trace is as large as the recorder's buffer: its pages are given back along the way. */
	RESIDENT_BYTES = 4 << 20,
};

/* For a record with no time in a timed recording: after everything else. */
constexpr uint64_t LAST_MOMENT = UINT64_MAX - 1;

struct spe_source {
	const struct profile *profile;
	struct itrace itrace;
	struct where where; /* if the options have one */
	struct spe_subclasses subclasses;
	struct spe_info info;
	struct keymap cpus; /* a CPU's number, to its index in `info` */

	struct time_conv_record clock; /* `mult` is 0 without one */
	struct turns turns;
	/* For each ring, the rising offsets at which the kernel cut a record short. */
	struct keymap rings;
	VEC(u64_vec) cuts;
	struct aux_losses losses;

	pthread_mutex_t lock;
	struct keymap damaged; /* records, by chunk, so that a second scan adds none */
	bool threads_unknown;
};

static const struct perf_event_attr *recorded_attr(const struct recording *recording,
						   uint64_t pmu_type)
{
	static const struct perf_event_attr none = { .type = PERF_TYPE_RAW };
	vec_for_each(event, &recording->events)
		if ((*event)->attr.type == pmu_type)
			return &(*event)->attr;
	return &none;
}

DEFINE_DROP(spe_source, spe_source_close)

struct error *spe_source_open(struct profile *profile, struct cursor words, struct spe_source **ret)
{
	AUTO(spe_source_drop) struct spe_source *source = xcalloc(1, sizeof(*source));
	source->profile = profile;
	source->cpus = source->damaged = KEYMAP(1, 1);
	source->rings = KEYMAP(1, 0);
	TRY(spe_info_decode(words, &source->info));
	for (size_t i = 0; i < source->info.cpus.len; i++)
		*keymap_at(&source->cpus, KEY(source->info.cpus.at[i].number)) = i;
	spe_subclasses_init(&source->subclasses);
	if (profile->options.where)
		TRY(error_wrap(where_parse(profile->options.where, &source->where), "--where"));
	TRY(itrace_open(profile->options.itrace,
			recorded_attr(profile->recording, source->info.pmu_type),
			profile->recording, &source->itrace));
	*ret = STEAL(source);
	return nullptr;
}

void spe_source_close(struct spe_source *source)
{
	spe_info_release(&source->info);
	keymap_release(&source->cpus);
	turns_release(&source->turns);
	keymap_release(&source->rings);
	vec_for_each(cuts, &source->cuts)
		vec_release(cuts);
	vec_release(&source->cuts);
	keymap_release(&source->damaged);
	free(source);
}

static uint64_t ring_key(uint32_t cpu, uint32_t tid)
{
	return cpu != SAMPLE_NO_ID ? cpu : UINT64_C(1) << 32 | tid;
}

static void note_cut(struct spe_source *source, uint64_t key, uint64_t offset)
{
	uint32_t ring = keymap_add(&source->rings, KEY(key));
	vec_resize(&source->cuts, source->rings.len);
	u64_vec *cuts = &source->cuts.at[ring];
	if (!cuts->len || *vec_last(cuts) < offset)
		vec_push(cuts, offset);
}

static void note_aux(struct spe_source *source, const uint8_t *record,
		     const struct record_trailer *trailer)
{
	struct aux_record aux;
	if (!aux_record_decode(record, &aux))
		return;
	aux_losses_add(&source->losses, &aux);
	/* The record does not say whether its ring is the CPU's or the thread's. */
	if (aux.flags & PERF_AUX_FLAG_PARTIAL) {
		note_cut(source, ring_key(trailer->cpu, trailer->tid), aux.offset + aux.size);
		note_cut(source, ring_key(SAMPLE_NO_ID, trailer->tid), aux.offset + aux.size);
	}
}

void spe_source_note(struct spe_source *source, const uint8_t *record, uint64_t moment)
{
	struct record_trailer trailer;
	struct time_conv_record clock;
	switch (record_type(record)) {
	case RECORD_TIME_CONV:
		if (time_conv_record_decode(record, &clock))
			source->clock = clock;
		break;
	case PERF_RECORD_AUX:
		recording_trailer(source->profile->recording, record, &trailer);
		note_aux(source, record, &trailer);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_ITRACE_START:
		recording_trailer(source->profile->recording, record, &trailer);
		turns_note(&source->turns, record, &trailer);
		break;
	default:
		break;
	}
}

/* A thread's ring may have been filled on any CPU, so it has a model only if they all agree. */
static struct spe_model model_of_cpu(const struct spe_source *source, uint32_t cpu)
{
	const struct spe_info *info = &source->info;
	if (!info->cpus.len) {
		const char *cpu_id = source->profile->recording->features.cpu_id;
		uint64_t midr;
		return spe_model_of(cpu_id && parse_u64(cpu_id, &midr) ? midr : 0, 0);
	}
	uint32_t id = keymap_find(&source->cpus, KEY(cpu));
	const struct spe_cpu *own = &info->cpus.at[0];
	if (id != KEYMAP_ABSENT)
		own = &info->cpus.at[*keymap_value(&source->cpus, id)];
	else if (spe_cpus_differ(info))
		return (struct spe_model){};
	return spe_model_of(own->midr, own->event_filter);
}

/* The reading of one AUXTRACE record. */
struct reading {
	const struct spe_source *source;
	struct scanner *scanner;
	const struct chunk *chunk;
	struct auxtrace_record ring;
	struct spe_model model;
	bool timed;
	bool trusts_contexts, threads_unknown;
	struct turn_cursor turns;
	struct task tasks[KNOWN_TASKS]; /* by the low bits of the tid */
	uint64_t to_skip;		/* records, before the next that counts */
	uint64_t moment;
	struct operation op;
	struct perf_branch_entry branches[2];
	struct sample sample;
};

/* 0 if it is unknown. */
static uint64_t time_of(const struct reading *reading, const struct spe_record *record)
{
	if (!reading->timed || !spe_has(record, SPE_TIMESTAMP))
		return 0;
	return time_conv_apply(&reading->source->clock, record->payloads[SPE_TIMESTAMP]);
}

/*
 * A context packet holds the tid of the initial pid namespace, and every other record that of the
 * recorder's. Where the switch records mostly name other threads, the two are not the same.
 */
static bool contexts_are_tids(struct reading *reading, struct cursor trace)
{
	if (reading->ring.cpu == SAMPLE_NO_ID)
		return reading->ring.tid == SAMPLE_NO_ID;
	const struct machine *machine = reading->source->profile->machine;
	struct spe_decoder decoder = { trace.at, trace.left };
	struct spe_record record = {};
	unsigned int agree = 0, strange = 0;
	for (int i = 0; i < CONTEXT_VOTES && spe_decoder_next(&decoder, &record); i++) {
		uint64_t time = time_of(reading, &record), context = spe_get(&record, SPE_CONTEXT);
		const struct turn *turn = time ? turn_at(&reading->turns, time) : nullptr;
		if (!turn || !context)
			continue;
		/* A switch record can be lost: a thread that the recording knows is no evidence. */
		if (turn->tid == context)
			agree++;
		else if (machine_pid_of(machine, context, time) == SAMPLE_NO_ID)
			strange++;
	}
	return agree >= strange;
}

static uint32_t pid_of(struct reading *reading, uint32_t tid)
{
	struct task *task = &reading->tasks[tid % KNOWN_TASKS];
	uint64_t moment = reading->moment;
	if (task->tid != tid || moment < task->from || moment >= task->until) {
		const struct machine *machine = reading->source->profile->machine;
		/* The idle task is in no record. */
		uint32_t pid = tid ? machine_pid_of(machine, tid, moment) : 0;
		machine_task(machine, pid, tid, moment, task);
		task->pid = pid;
		task->tid = tid;
	}
	return task->pid;
}

static void find_thread(struct reading *reading, const struct spe_record *record)
{
	struct sample *sample = &reading->sample;
	bool has_context = spe_has(record, SPE_CONTEXT) && reading->trusts_contexts;
	const struct turn *turn =
		!has_context && sample->time ? turn_at(&reading->turns, sample->time) : nullptr;
	if (turn) {
		sample->pid = turn->pid;
		sample->tid = turn->tid;
		return;
	}
	reading->threads_unknown |=
		!has_context && !sample->time && reading->ring.cpu != SAMPLE_NO_ID;
	sample->tid = has_context ? record->payloads[SPE_CONTEXT] : reading->ring.tid;
	sample->pid = pid_of(reading, sample->tid);
}

static unsigned int branch_type(unsigned int traits)
{
	bool conditional = traits & TRAIT_CONDITIONAL;
	if (traits & TRAIT_CALL)
		return conditional ? PERF_BR_COND_CALL : PERF_BR_CALL;
	if (traits & TRAIT_RETURN)
		return conditional ? PERF_BR_COND_RET : PERF_BR_RET;
	if (traits & TRAIT_INDIRECT)
		return PERF_BR_IND;
	return conditional ? PERF_BR_COND : PERF_BR_UNCOND;
}

/* This branch, then the one before, whose own address is not recorded. */
static void fill_branches(struct reading *reading)
{
	const struct operation *op = &reading->op;
	uint32_t count = 0;
	if (op->class == OPERATION_BRANCH) {
		struct perf_branch_entry entry = {
			.from = reading->sample.ip,
			.to = op->target,
			.mispred = operation_had(op, OP_MISPREDICT),
			.predicted = !operation_had(op, OP_MISPREDICT),
			.in_tx = operation_had(op, OP_TRANSACTION),
			.cycles = op->latency[LATENCY_TOTAL],
			.type = branch_type(op->traits),
		};
		reading->branches[count++] = entry;
	}
	if (op->previous_target)
		reading->branches[count++] =
			(struct perf_branch_entry){ .to = op->previous_target };
	reading->sample.branches = (struct words){ (const uint8_t *)reading->branches, 3 * count };
}

static void emit(struct reading *reading, const struct spe_record *record, uint64_t position)
{
	const struct spe_source *source = reading->source;
	struct sample *sample = &reading->sample;
	struct operation *op = &reading->op;
	spe_record_operation(record, &source->subclasses, op);
	if (source->profile->options.where && !where_holds(&source->where, op))
		return;

	uint64_t pc = record->payloads[SPE_PC];
	sample->ip = spe_code_address(pc);
	sample->misc = PERF_RECORD_MISC_EXACT_IP |
		       (spe_exception_level(pc) ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
	sample->time = time_of(reading, record);
	reading->moment = sample->time ?: reading->moment;
	find_thread(reading, record);
	sample->phys_addr = spe_address_bits(spe_get(record, SPE_PHYSICAL));
	sample->data_src = spe_data_source(&reading->model, record, op);
	sample->weight = op->latency[LATENCY_TOTAL];
	if (source->itrace.branch_stacks)
		fill_branches(reading);

	uint64_t data = spe_data_address(spe_get(record, SPE_VIRTUAL));
	for (size_t i = 0; i < source->itrace.count; i++) {
		const struct itrace_event *event = &source->itrace.events[i];
		if (!itrace_wants(event, op))
			continue;
		sample->event = event->event;
		sample->addr = event->shows_targets && op->target ? op->target : data;
		scanner_emit(reading->scanner, sample, reading->moment, position + i);
	}
}

/* Gives the number of damaged records. */
static uint64_t read_stretch(struct reading *reading, struct cursor trace)
{
	struct spe_decoder decoder = { trace.at, trace.left };
	struct spe_record record = {};
	/* A record has a PC and an end, so it is long enough to give each event a position. */
	uint64_t position =
		reading->chunk->position + (trace.at - reading->chunk->bytes) - ITRACE_MOST_EVENTS;
	for (size_t parked = 0; spe_decoder_next(&decoder, &record);) {
		if (decoder.at - parked > RESIDENT_BYTES) {
			chunk_park(reading->chunk);
			parked = decoder.at;
		}
		if (reading->to_skip--)
			continue;
		reading->to_skip = reading->source->itrace.period - 1;
		emit(reading, &record, position + decoder.at);
	}
	return decoder.damaged;
}

/* The zeros after a record that the kernel cut short would otherwise complete its last packet. */
static uint64_t read_between_cuts(struct reading *reading, struct cursor trace)
{
	const struct spe_source *source = reading->source;
	uint32_t ring =
		keymap_find(&source->rings, KEY(ring_key(reading->ring.cpu, reading->ring.tid)));
	const u64_vec *cuts = ring != KEYMAP_ABSENT ? &source->cuts.at[ring] : &(u64_vec){};
	uint64_t damaged = 0, offset = reading->ring.offset;
	for (size_t cut = PARTITION_POINT(cuts->len, i, cuts->at[i] <= offset);
	     cut < cuts->len && cuts->at[cut] - offset < trace.left; offset = cuts->at[cut++])
		damaged += read_stretch(reading, cursor_split(&trace, cuts->at[cut] - offset));
	return damaged + read_stretch(reading, trace);
}

void spe_source_scan(struct spe_source *source, struct scanner *scanner, const struct chunk *chunk)
{
	struct reading reading = { .source = source, .scanner = scanner, .chunk = chunk };
	struct cursor trace;
	if (!auxtrace_record_decode(cursor_over(chunk->bytes, chunk->size), &reading.ring, &trace))
		return;
	bool timed = source->profile->recording->timed;
	reading.timed = timed && source->clock.mult;
	reading.moment = timed ? LAST_MOMENT : chunk->position;
	reading.model = model_of_cpu(source, reading.ring.cpu);
	reading.turns = turns_of_cpu(&source->turns, reading.ring.cpu);
	reading.trusts_contexts = contexts_are_tids(&reading, trace);
	/* Chunks cannot share a count. A phase that varies keeps short ones from being favoured. */
	uint64_t period = source->itrace.period;
	reading.to_skip = reading.ring.offset ? hash_mix(0, chunk->position) % period : period - 1;

	sample_reset(&reading.sample, source->itrace.events[0].event);
	reading.sample.cpu = reading.ring.cpu;
	reading.sample.period = period;
	reading.sample.operation = &reading.op;
	uint64_t damaged = read_between_cuts(&reading, trace);
	if (damaged || reading.threads_unknown) {
		HOLD(&source->lock);
		source->threads_unknown |= reading.threads_unknown;
		*keymap_at(&source->damaged, KEY(chunk->position)) = damaged;
	}
}

/* A ring's timestamps only rise. */
uint64_t spe_source_earliest(const struct spe_source *source, const struct chunk *chunk)
{
	if (!source->profile->recording->timed)
		return chunk->position;
	struct auxtrace_record ring;
	struct cursor trace;
	if (!source->clock.mult ||
	    !auxtrace_record_decode(cursor_over(chunk->bytes, chunk->size), &ring, &trace))
		return LAST_MOMENT;
	struct spe_decoder decoder = { trace.at, MIN(trace.left, FIRST_RECORD_REACH) };
	struct spe_record record = {};
	bool timed = spe_decoder_next(&decoder, &record) && spe_has(&record, SPE_TIMESTAMP);
	chunk_park(chunk);
	return timed ? time_conv_apply(&source->clock, record.payloads[SPE_TIMESTAMP]) : 0;
}

bool spe_source_has_event(const struct spe_source *source, const struct event *event)
{
	for (size_t i = 0; i < source->itrace.count; i++)
		if (source->itrace.events[i].event == event)
			return true;
	return false;
}

void spe_source_describe_losses(const struct spe_source *source, struct text *lines)
{
	uint64_t damaged = 0;
	for (uint32_t id = 0; id < source->damaged.len; id++)
		damaged += *keymap_value(&source->damaged, id);
	if (damaged)
		text_printf(lines, "Skipped: %" PRIu64 " SPE record%s damaged or cut short\n",
			    damaged, damaged == 1 ? " was" : "s were");
	aux_losses_describe(&source->losses, lines);
	if (source->threads_unknown)
		text_puts(lines, "Threads unknown: SPE records with no time and no context count "
				 "as the first thread's; record with ts_enable=1\n");
	if (source->profile->recording->timed && !source->clock.mult)
		text_puts(lines, "Untimed: the recording lacks TIME_CONV, so SPE samples have no "
				 "times; record again\n");
}
