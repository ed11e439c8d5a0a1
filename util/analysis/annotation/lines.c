/* Turns one function into lines of source and instructions. */
#include <inttypes.h>

#include "util/analysis/annotation.h"
#include "util/analysis/annotation/quoter.h"
#include "util/binary/contents.h"

enum {
	WORTH_A_THREAD = 2048, /* bytes of code */
};

struct builder {
	struct annotation *annotation;
	const struct annotation_options *options;
	struct binary *binary;
	const struct code *code;
	size_t events;
	/* For each instruction. */
	uint64_t *offsets;
	const struct source_frame **sources;
	struct code_cost **costs;
	struct typed_access *accesses; /* null without types */
	uint32_t *lines;

	struct quoter quoter;
	struct text scratch;
};

static void builder_release(struct builder *builder)
{
	free(builder->offsets);
	free(builder->sources);
	free(builder->costs);
	free(builder->lines);
	quoter_release(&builder->quoter);
	text_release(&builder->scratch);
}

static const char *keep_scratch(struct builder *builder)
{
	const char *kept =
		arena_strdup(&builder->annotation->arena, text_string(&builder->scratch));
	builder->scratch.len = 0;
	return kept;
}

static struct code_cost *new_costs(const struct builder *builder)
{
	return arena_alloc(&builder->annotation->arena, builder->events * sizeof(struct code_cost));
}

static void place_costs(struct builder *builder)
{
	const struct code *code = builder->code;
	const struct hot_function *function = builder->annotation->function;
	uint64_t strays = 0;
	vec_for_each(spot, &function->spots) {
		uint32_t index =
			PARTITION_POINT(code->count, i, builder->offsets[i] <= spot->offset) - 1;
		if (builder->offsets[index] != spot->offset) {
			strays += spot->cost.samples;
		} else if (spot->steps_back && !builder->options->as_sampled) {
			uint32_t blamed = code_step_back(code, index);
			index = blamed == CODE_NO_INDEX ? index : blamed;
		}
		if (!builder->costs[index])
			builder->costs[index] = new_costs(builder);
		cost_add(&builder->costs[index][spot->event], spot->cost);
	}
	if (strays)
		text_printf(&builder->annotation->notes,
			    "%" PRIu64 " samples fall inside an instruction, and are shown on it: "
			    "the code that ran may differ from this\n",
			    strays);
}

static bool has_line(const struct source_frame *source)
{
	return source && source->file && source->line;
}

static int compare_positions(const struct source_frame *a, const struct source_frame *b)
{
	return (a->file == b->file ? 0 : strcmp(a->file, b->file)) ?: COMPARE(a->line, b->line);
}

static void add_source_line(struct builder *builder, const struct source_frame *source)
{
	quoter_add_line(&builder->quoter, source, &builder->scratch);
	vec_push(&builder->annotation->lines, (struct annotation_line){
						      .kind = ANNOTATION_SOURCE,
						      .text = keep_scratch(builder),
						      .source = source,
						      .target = ANNOTATION_NO_LINE,
					      });
}

/* The address that an instruction names outright, or 0. */
static uint64_t named_address(const struct insn *insn)
{
	if (insn->target)
		return insn->target;
	if (insn->access.flags && insn->access.address.origin == ORIGIN_PC)
		return insn->access.address.displacement;
	const struct insn_effect *effect = insn->effects;
	return effect->op == OP_SUM && effect->sum.origin == ORIGIN_PC &&
			       !(insn->traits & INSN_PAGE)
		       ? effect->sum.displacement
		       : 0;
}

static const char *name_address(struct builder *builder, uint64_t address, bool is_code)
{
	uint64_t at = address;
	const struct symbol *symbol = is_code ? nullptr : binary_variable(builder->binary, address);
	if (!symbol && binary_offset(builder->binary, address, &at))
		symbol = binary_symbol(builder->binary, at);
	if (!symbol || at - symbol->start >= MAX(symbol->size, 1))
		return nullptr;
	text_add_name(&builder->scratch, binary_symbol_name(builder->binary, symbol));
	if (at != symbol->start) {
		text_puts(&builder->scratch, "+0x");
		text_add_hex(&builder->scratch, at - symbol->start, 0);
	}
	return keep_scratch(builder);
}

static void add_insn_line(struct builder *builder, uint32_t index)
{
	const struct code *code = builder->code;
	const struct insn *insn = &code->insns[index];
	const struct insn_ops *ops = code->arch->insn;
	struct annotation_line line = {
		.kind = ANNOTATION_INSN,
		.source = has_line(builder->sources[index]) ? builder->sources[index] : nullptr,
		.offset = builder->offsets[index],
		.address = insn->address,
		.bytes = code->bytes + (insn->address - code->address),
		.length = insn->length,
		.is_jump_target = code->links[index].jump_here != CODE_NO_INDEX,
		.target = ANNOTATION_NO_LINE,
		.target_address = named_address(insn),
		.flow = insn->flow,
		.is_direct = insn->target,
		.costs = builder->costs[index],
	};
	bool intel = builder->options->intel_syntax && ops->format_intel;
	(intel ? ops->format_intel : ops->format)(line.bytes, line.length, line.address,
						  &builder->scratch);
	line.text = keep_scratch(builder);
	if (line.target_address)
		line.target_name = name_address(builder, line.target_address, insn->target);
	builder->lines[index] = builder->annotation->lines.len;
	vec_push(&builder->annotation->lines, line);
}

static double greatest_share(const struct builder *builder, const struct code_cost *costs)
{
	const struct code_cost *whole = builder->annotation->function->costs;
	double share = 0;
	for (size_t i = 0; costs && i < builder->events; i++)
		share = MAX(share, cost_percent(costs[i].period, whole[i].period));
	return share;
}

static void add_lines(struct builder *builder)
{
	const struct code *code = builder->code;
	struct annotation *annotation = builder->annotation;
	const struct source_frame *shown = nullptr;
	uint32_t hottest = 0;
	vec_reserve(&annotation->lines, 2 * (size_t)code->count);
	for (uint32_t i = 0; i < code->count; i++) {
		const struct source_frame *source = builder->sources[i];
		if (!builder->options->no_source && has_line(source) &&
		    (!shown || compare_positions(shown, source)))
			add_source_line(builder, shown = source);
		add_insn_line(builder, i);
		if (greatest_share(builder, builder->costs[i]) >
		    greatest_share(builder, builder->costs[hottest]))
			hottest = i;
	}
	annotation->hottest = builder->lines[hottest];
	for (uint32_t i = 0; i < code->count; i++) {
		uint32_t target = code->links[i].target;
		if (target != CODE_NO_INDEX)
			annotation->lines.at[builder->lines[i]].target = builder->lines[target];
	}
}

static int compare_by_position(const void *a, const void *b)
{
	return compare_positions(((const struct source_cost *)a)->source,
				 ((const struct source_cost *)b)->source);
}

static int compare_by_share(const void *a, const void *b)
{
	return COMPARE(((const struct source_cost *)b)->share,
		       ((const struct source_cost *)a)->share)
		       ?: compare_by_position(a, b);
}

static void sum_by_source(struct builder *builder)
{
	AUTO_VEC VEC(struct source_cost) parts = {};
	for (uint32_t i = 0; i < builder->code->count; i++) {
		if (builder->costs[i] && has_line(builder->sources[i]))
			vec_push(&parts,
				 (struct source_cost){ builder->sources[i], builder->costs[i] });
	}
	vec_sort(&parts, compare_by_position);
	struct source_cost *sum = nullptr;
	vec_for_each(part, &parts) {
		if (!sum || compare_by_position(sum, part))
			sum = vec_push(&builder->annotation->by_source,
				       (struct source_cost){ part->source, new_costs(builder) });
		for (size_t i = 0; i < builder->events; i++)
			cost_add(&sum->costs[i], part->costs[i]);
		sum->share = greatest_share(builder, sum->costs);
	}
	vec_sort(&builder->annotation->by_source, compare_by_share);
}

static void find_sources(struct builder *builder)
{
	struct annotation *annotation = builder->annotation;
	binary_sources(builder->binary, builder->offsets, builder->code->count, false,
		       builder->sources);
	for (uint32_t i = 0; i < builder->code->count && !annotation->file; i++) {
		for (const struct source_frame *at = builder->sources[i]; at; at = at->caller)
			annotation->file = at->file;
	}
	if (!annotation->file)
		text_puts(&annotation->notes,
			  "no source or types: build with -g, or install the debug symbols\n");
}

static bool has_types(struct binary *binary, const struct annotation_options *options)
{
	return !options->no_types && binary_has_source(binary);
}

/* Side by side, for a function that is large enough. */
static void run_steps(uint64_t size, size_t steps, work_fn *work, void *context)
{
	if (size >= WORTH_A_THREAD) {
		workers_run(steps, work, context);
		return;
	}
	for (size_t step = 0; step < steps; step++)
		work(context, step, 0);
}

enum preparation {
	PREPARE_CODE,
	/* Types need whole sections. With those in memory, lines decompress nothing again. */
	PREPARE_TYPES,
	PREPARE_VARIABLES,
	PREPARATIONS,
};

struct reading {
	struct binary *binary;
	uint64_t address, size;
	struct code *code;
};

static void prepare(void *context, size_t step, unsigned int worker)
{
	struct reading *reading = context;
	if (step == PREPARE_CODE)
		reading->code =
			binary_decode_range(reading->binary, reading->address, reading->size);
	else if (step == PREPARE_TYPES)
		binary_prepare_types(reading->binary, reading->address);
	else
		binary_variable(reading->binary, reading->address);
}

static struct code *read_function(struct binary *binary, const struct hot_function *function,
				  const struct annotation_options *options)
{
	struct reading reading = { binary, .size = function->size };
	if (function->size && binary_address(binary, function->start, &reading.address))
		run_steps(function->size,
			  has_types(binary, options) ? PREPARATIONS : PREPARE_CODE + 1, prepare,
			  &reading);
	return reading.code;
}

enum step {
	STEP_TYPES,
	STEP_LINES,
	STEPS,
};

static void take_step(void *context, size_t step, unsigned int worker)
{
	struct builder *builder = context;
	const struct annotation_options *options = builder->options;
	if (step == STEP_TYPES) {
		if (builder->accesses)
			binary_typed_code(builder->code, builder->accesses);
		return;
	}
	if (!options->no_source || options->sum_by_source)
		find_sources(builder);
	add_lines(builder);
}

static void fill_lines(struct builder *builder)
{
	const struct code *code = builder->code;
	struct annotation *annotation = builder->annotation;
	if (has_types(builder->binary, builder->options))
		builder->accesses =
			arena_alloc(&annotation->arena, code->count * sizeof(*builder->accesses));
	run_steps(code->size, STEPS, take_step, builder);
	for (uint32_t i = 0; builder->accesses && i < code->count; i++) {
		if (insn_touches_memory(&code->insns[i]))
			annotation->lines.at[builder->lines[i]].access = &builder->accesses[i];
	}
}

static const char *why_unreadable(const struct dso *dso, const struct hot_function *function)
{
	if (function->size > CODE_MOST_BYTES)
		return "the function is over 2 MiB";
	if (function->size)
		return "the file has no code for it that perch can decode";
	switch (dso->kind) {
	case BINARY_KERNEL:
		return "its code was not found; give --vmlinux the kernel's ELF file";
	case BINARY_MODULE:
		return "a module's code is linked only as it is loaded";
	case BINARY_ELF:
	case BINARY_VDSO:
		if (binary_machine(dso->binary) != EM_NONE)
			return "no symbol or unwind entry gives the function's bounds";
		return binary_trouble(dso->binary) ?: "the file was not found; try --symfs";
	default:
		return "the code is in no file";
	}
}

struct error *annotation_create(const struct hot_code *hot, const struct hot_function *function,
				const struct annotation_options *options, struct annotation **ret)
{
	const struct dso *dso = machine_dso(hot->profile->machine, function->dso);
	AUTO(code_drop) struct code *code = read_function(dso->binary, function, options);
	if (!code)
		return error_format("cannot annotate %.2f%% of the profile, in '%s': %s",
				    function->share, dso->name, why_unreadable(dso, function));

	uint64_t address = code->address;
	*ret = xcalloc(1, sizeof(**ret));
	**ret = (struct annotation){ hot, function, .address = address };
	AUTO(builder_release)
	struct builder builder = {
		.annotation = *ret,
		.options = options,
		.binary = dso->binary,
		.code = code,
		.events = hot->events.len,
		.offsets = xcalloc(code->count, sizeof(*builder.offsets)),
		.sources = xcalloc(code->count, sizeof(*builder.sources)),
		.costs = xcalloc(code->count, sizeof(*builder.costs)),
		.lines = xcalloc(code->count, sizeof(*builder.lines)),
		.quoter = QUOTER(hot->sources, options, dso->binary),
	};
	for (uint32_t i = 0; i < code->count; i++)
		builder.offsets[i] = function->start + (code->insns[i].address - address);
	place_costs(&builder);
	fill_lines(&builder);
	quoter_add_notes(&builder.quoter, &(*ret)->notes);
	if (options->sum_by_source)
		sum_by_source(&builder);
	return nullptr;
}

void annotation_destroy(struct annotation *annotation)
{
	vec_release(&annotation->lines);
	vec_release(&annotation->by_source);
	text_release(&annotation->notes);
	arena_release(&annotation->arena);
	free(annotation);
}
