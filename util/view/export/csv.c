/* A row for each sample, as RFC 4180 has it. The columns are fixed; what is unknown is empty. */
#include "arch/operation.h"
#include "util/analysis/data_types/attribution.h"
#include "util/data/data_src.h"
#include "util/profile/armnn.h"
#include "util/view/csv_cell.h"
#include "util/view/export/selection.h"

/* In the order of format_row(). */
static const char header[] = "time_ns,cpu,event,pid,tid,comm,period,mode,ip,sym,symoff,dso,"
			     "addr,phys_addr,data_page_size,code_page_size,"
			     "access,object,type,type_offset,field,"
			     "mem_level,snoop,tlb,locked,blocked,weight,ins_lat,retire_lat,"
			     "op,op_events,veclen,simd,total_lat,issue_lat,xlat_lat,"
			     "branch_target,previous_target,layer\r\n";

/* Cells that depend on a few words of a sample are made once for each value of those. */
enum cached {
	CACHED_ACCESS,
	CACHED_OBJECT,
	CACHED_LAYER,
	KEY_COLUMNS,
	CACHED_TYPE = KEY_COLUMNS,
	CACHED_SOURCE,
	CACHED_OPERATION,
	CACHES,
};

enum {
	CACHE_KEY_WORDS = ACCESS_WORDS,
};

/* A column that a sort key fills. */
struct key_column {
	const struct sort_key *key; /* null if the recording cannot answer */
	struct key_context context;
};

struct csv_worker {
	struct keymap caches[CACHES]; /* to where the cells are in `cells`, and their size */
	struct text cells;
	struct keymap accesses;	   /* of the first scan */
	const struct event *event; /* of the last sample */
	enum address_source source;
	WORKER_PADDING;
};

struct csv {
	struct profile *profile;
	struct selection *selection;
	struct key_column keys[KEY_COLUMNS];
	pthread_mutex_t print_lock; /* keys print on one thread at a time */
	VEC(struct csv_worker) workers;
};

struct row {
	struct csv *csv;
	struct csv_worker *worker;
	struct printer *printer;
	struct scanner *scanner;
	const struct sample *sample;
};

/* Makes a cell of the printable text that was appended since `start`, and ends it. */
static void end_text(struct text *out, size_t start)
{
	csv_quote_cell(out, start, ",");
	text_putc(out, ',');
}

/* The same for text that has a word of its own for "unknown". */
static void end_known(struct text *out, size_t start, const char *unknown)
{
	if (!strcmp(text_string(out) + start, unknown))
		out->len = start;
	end_text(out, start);
}

static void add_name(struct text *out, const char *name)
{
	size_t start = out->len;
	text_add_name(out, name ?: "");
	end_text(out, start);
}

static void add_number(struct text *out, bool known, uint64_t number)
{
	if (known)
		text_add_decimal(out, number, 0);
	text_putc(out, ',');
}

static void add_address(struct text *out, uint64_t address)
{
	if (address) {
		text_puts(out, "0x");
		text_add_hex(out, address, 0);
	}
	text_putc(out, ',');
}

static void render_place(const void *context, const struct place_facts *facts, uint32_t style,
			 struct text *out)
{
	add_name(out, facts->symbol);
	add_number(out, facts->symbol, facts->symbol_offset);
	add_name(out, facts->dso ? facts->dso_path : nullptr);
}

static void make_key(const struct row *row, enum cached which, const uint64_t *value,
		     struct text *out)
{
	static const char *const unknown[] = { "N/A", "(no address)", "(outside layers)" };
	const struct key_column *column = &row->csv->keys[which];
	size_t start = out->len;
	HOLD(&row->csv->print_lock);
	column->key->print(&column->context, value, out);
	end_known(out, start, unknown[which]);
}

static void make_type(const struct row *row, enum cached which, const uint64_t *value,
		      struct text *out)
{
	struct typed_access access = attribute_value(row->csv->profile, value).access;
	add_name(out, access.type ? access.type->name : nullptr);
	add_number(out, access.type, access.offset);
	size_t start = out->len;
	if (access.type)
		type_add_field_name(out, access.type, access.offset, access.size);
	end_text(out, start);
}

static void make_source(const struct row *row, enum cached which, const uint64_t *value,
			struct text *out)
{
	for (enum data_src_part part = DATA_SRC_LEVEL; part < DATA_SRC_PARTS; part++) {
		AUTO_TEXT struct text text = {};
		text_add_data_src_part(&text, *value, part);
		const char *words = text_string(&text);
		size_t start = out->len;
		text_puts(out, words + strspn(words, " "));
		end_known(out, start, "N/A");
	}
}

static void make_operation(const struct row *row, enum cached which, const uint64_t *value,
			   struct text *out)
{
	static const enum script_field fields[] = { FIELD_OP, FIELD_OP_EVENTS, FIELD_VECLEN,
						    FIELD_SIMD };
	for (size_t i = 0; i < ARRAY_LEN(fields); i++) {
		size_t start = out->len;
		printer_add_value(row->printer, row->scanner, row->sample, fields[i], out);
		end_known(out, start, "-");
	}
}

static void add_cached(const struct row *row, enum cached which, const uint64_t *value,
		       struct text *out)
{
	static typeof(make_key) *const makers[CACHES] = { make_key,  make_key,	  make_key,
							  make_type, make_source, make_operation };
	struct csv_worker *worker = row->worker;
	struct keymap *cache = &worker->caches[which];
	uint64_t *range = keymap_value(cache, keymap_add_sized(cache, value, CACHE_KEY_WORDS));
	if (!range[1]) {
		range[0] = worker->cells.len;
		makers[which](row, which, value, &worker->cells);
		range[1] = worker->cells.len - range[0];
	}
	text_add(out, worker->cells.at + range[0], range[1]);
}

static void add_key(const struct row *row, enum cached which, struct text *out)
{
	const struct key_column *column = &row->csv->keys[which];
	uint64_t value[CACHE_KEY_WORDS] = {};
	if (!column->key)
		return text_putc(out, ',');
	column->key->facet->take(&column->context, row->scanner, row->sample, value);
	add_cached(row, which, value, out);
}

static void add_task(const struct row *row, struct text *out)
{
	const struct sample *sample = row->sample;
	uint32_t comm = row->scanner->task->comm;
	struct text *cells = printer_task_text(
		row->printer, printer_plan(row->printer, sample->event), comm, sample);
	if (!cells->len) {
		struct comm_buffer buffer;
		add_name(cells, sample->event->name);
		add_number(cells, sample->pid != SAMPLE_NO_ID, sample->pid);
		add_number(cells, sample->tid != SAMPLE_NO_ID, sample->tid);
		add_name(cells, machine_comm(row->csv->profile->machine, comm, &buffer));
	}
	text_add(out, cells->at, cells->len);
}

static void add_code(const struct row *row, struct text *out)
{
	static const char *const modes[8] = {
		",", "kernel,", "user,", "hypervisor,", "guest-kernel,", "guest-user,", ",", ","
	};
	const struct sample *sample = row->sample;
	const struct place_text *place = place_text(&row->printer->places, row->scanner, sample->ip,
						    sample_mode(sample), FIELD_RANGE(SYM, DSO));
	text_puts(out, modes[sample_mode(sample)]);
	add_address(out, sample->ip);
	text_add(out, place->bytes, place->size);
}

static void add_data(const struct row *row, struct text *out)
{
	const struct sample *sample = row->sample;
	struct csv_worker *worker = row->worker;
	if (worker->event != sample->event) {
		worker->event = sample->event;
		worker->source = event_address_source(row->csv->profile, sample->event);
	}
	add_address(out, worker->source ? access_address(row->scanner, sample) : sample->addr);
	add_address(out, sample->phys_addr);
	add_number(out, sample->data_page_size, sample->data_page_size);
	add_number(out, sample->code_page_size, sample->code_page_size);
	if (!worker->source)
		return text_puts(out, ",,,,,");
	add_key(row, CACHED_ACCESS, out);
	add_key(row, CACHED_OBJECT, out);
	uint64_t access[ACCESS_WORDS];
	facet_access.take(nullptr, row->scanner, sample, access);
	add_cached(row, CACHED_TYPE, access, out);
}

/* A latency of 0 is one that was not measured. */
static void add_service(const struct row *row, struct text *out)
{
	const struct sample *sample = row->sample;
	add_cached(row, CACHED_SOURCE, KEY(sample->data_src, 0, 0), out);
	add_number(out, sample->weight, sample->weight);
	add_number(out, sample->insn_latency, sample->insn_latency);
	add_number(out, sample->retire_latency, sample->retire_latency);
}

static void add_operation(const struct row *row, struct text *out)
{
	const struct operation *op = row->sample->operation;
	if (!op)
		return text_puts(out, ",,,,,,,,,");
	struct vector_shape vector = op->vector;
	add_cached(row, CACHED_OPERATION,
		   KEY(op->events, (uint64_t)op->traits << 8 | op->class,
		       (uint64_t)vector.bits << 32 | vector.longer << 16 | vector.kind << 8 |
			       vector.predicate),
		   out);
	for (enum latency_kind kind = 0; kind < LATENCY_KINDS; kind++)
		add_number(out, operation_has_latency(op, kind), op->latency[kind]);
	add_address(out, op->target);
	add_address(out, op->previous_target);
}

static void format_row(void *context, struct printer *printer, struct scanner *scanner,
		       const struct sample *sample, struct text *out)
{
	struct csv *csv = context;
	const struct row row = { csv, &csv->workers.at[scanner->worker], printer, scanner, sample };
	add_number(out, sample->event->attr.sample_type & PERF_SAMPLE_TIME, sample->time);
	add_number(out, sample->cpu != SAMPLE_NO_ID, sample->cpu);
	add_task(&row, out);
	add_number(out, true, sample->period);
	add_code(&row, out);
	add_data(&row, out);
	add_service(&row, out);
	add_operation(&row, out);
	add_key(&row, CACHED_LAYER, out);
	*vec_last(out) = '\r';
	text_putc(out, '\n');
}

static void note_access(void *context, struct scanner *scanner, const struct sample *sample)
{
	struct csv *csv = context;
	uint64_t access[ACCESS_WORDS];
	if (!selection_take(csv->selection, scanner, sample))
		return;
	facet_access.take(nullptr, scanner, sample, access);
	keymap_add_sized(&csv->workers.at[scanner->worker].accesses, access, ACCESS_WORDS);
}

/* Types come far faster in the order of the code than in that of time, and are then remembered. */
static struct error *find_types(struct csv *csv)
{
	TRY(facet_access.open(&(struct key_context){ csv->profile }));
	TRY(profile_scan(csv->profile, &(struct visitor){ csv, note_access }));
	AUTO(keymap_release) struct keymap all = KEYMAP(ACCESS_WORDS, 0);
	vec_for_each(worker, &csv->workers) {
		for (uint32_t id = 0; id < worker->accesses.len; id++)
			keymap_add(&all, keymap_key(&worker->accesses, id));
	}
	free(attribute_values(csv->profile, &all));
	return nullptr;
}

static struct error *open_key(struct csv *csv, enum cached which, const char *name)
{
	struct key_column column = { .context.profile = csv->profile };
	TRY(sort_key_find(csv->profile, name, &column.key));
	if (column.key->facet->words > CACHE_KEY_WORDS)
		return error_format("the sort key '%s' is too wide for a column", name);
	if (column.key->facet->open)
		TRY(column.key->facet->open(&column.context));
	csv->keys[which] = column;
	return nullptr;
}

static void csv_release(struct csv *csv)
{
	for (struct key_column *column = csv->keys; column < csv->keys + KEY_COLUMNS; column++)
		if (column->key && column->key->facet->close)
			column->key->facet->close(&column->context);
	vec_for_each(worker, &csv->workers) {
		for (size_t i = 0; i < CACHES; i++)
			keymap_release(&worker->caches[i]);
		keymap_release(&worker->accesses);
		text_release(&worker->cells);
	}
	vec_release(&csv->workers);
}

struct error *export_csv(struct profile *profile, const struct export_options *options, FILE *out)
{
	AUTO(csv_release) struct csv csv = { profile };
	if (profile_address_source(profile) != ADDRESSES_NONE) {
		TRY(open_key(&csv, CACHED_ACCESS, "op"));
		TRY(open_key(&csv, CACHED_OBJECT, "object"));
	}
	if (recording_has_armnn(profile->recording))
		TRY(open_key(&csv, CACHED_LAYER, "layer"));
	vec_resize(&csv.workers, workers_count());
	vec_for_each(worker, &csv.workers) {
		for (size_t i = 0; i < CACHES; i++)
			worker->caches[i] = KEYMAP(CACHE_KEY_WORDS, 2);
		worker->accesses = KEYMAP(ACCESS_WORDS, 0);
	}

	AUTO(selection_release) struct selection selection;
	selection_init(&selection, profile, options, render_place);
	csv.selection = &selection;
	if (csv.keys[CACHED_ACCESS].key && profile->recording->repeatable)
		TRY(find_types(&csv));
	AUTO(ordered_drop)
	struct ordered *ordered = ordered_create(&(struct ordered_options){ out });
	fputs(header, out);
	return selection_stream(&selection, ordered, format_row, &csv);
}
