#include <strings.h>

#include "util/base/parse.h"
#include "util/capture/stacks/call_graph.h"

static bool mode_by_name(const char *name, enum call_graph_mode *ret)
{
	static const struct {
		const char *name;
		enum call_graph_mode mode;
	} modes[] = {
		{ "fp", CALL_GRAPH_FP },   { "dwarf", CALL_GRAPH_DWARF },
		{ "lbr", CALL_GRAPH_LBR }, { "none", CALL_GRAPH_NONE },
		{ "no", CALL_GRAPH_NONE },
	};
	for (size_t i = 0; i < ARRAY_LEN(modes); i++) {
		if (!strcasecmp(name, modes[i].name)) {
			*ret = modes[i].mode;
			return true;
		}
	}
	return false;
}

static struct error *parse_size(const char *text, struct call_graph_method *method)
{
	uint64_t size;
	bool valid = parse_u64(text, &size) && size;
	if (method->mode == CALL_GRAPH_FP) {
		if (!valid || size > UINT16_MAX)
			return error_usage("bad stack depth '%s': give a number of frames", text);
	} else if (method->mode != CALL_GRAPH_DWARF) {
		return error_usage("unexpected '%s': only fp and dwarf take a size", text);
	} else if (!valid || size > MOST_STACK_BYTES) {
		return error_usage("bad stack size '%s': give a number of bytes, at most %d", text,
				   MOST_STACK_BYTES);
	}
	method->size = size;
	return nullptr;
}

struct error *call_graph_method_parse(const char *text, struct call_graph_method *ret)
{
	AUTO(arena_release) struct arena arena = {};
	AUTO_VEC string_vec items = {};
	parse_list(text, &arena, &items);
	*ret = (struct call_graph_method){};
	if (!items.len || items.len > 2 || !mode_by_name(items.at[0], &ret->mode))
		return error_usage(
			"unknown call-graph method '%s': use dwarf[,SIZE], fp[,DEPTH] or lbr",
			text);
	if (items.len == 2 && !strcasecmp(items.at[1], "defer"))
		return error_usage(
			"perch does not record deferred call chains: use --call-graph fp");
	return items.len == 2 ? parse_size(items.at[1], ret) : nullptr;
}

static struct error *enable(void *settings, const char *value)
{
	struct call_graph_options *options = settings;
	if (options->method.mode == CALL_GRAPH_NONE)
		options->method.mode = CALL_GRAPH_AUTO;
	return nullptr;
}

static struct error *set_method(void *settings, const char *value)
{
	struct call_graph_options *options = settings;
	return call_graph_method_parse(value, &options->method);
}

const struct option_spec call_graph_option_table[] = {
	{ nullptr, 'g', OPTION_CALL(enable), nullptr,
	  "record stacks: by dwarf for tasks, by fp for -a or -C" },
	{ "call-graph", 0, OPTION_CALL(set_method), "dwarf|fp|lbr",
	  "record stacks; also dwarf,SIZE and fp,DEPTH" },
	{ "keep-stacks", 0, OPTION(struct call_graph_options, keep_stacks), nullptr,
	  "store copies of the stack, to be unwound when reporting" },
	{},
};
