#include "util/view/hist/calltree_text.h"

#define MARGIN "            "
#define RAIL "|          "
#define NO_RAIL "           "

struct chain {
	uint64_t period, samples;
	size_t order, at, length; /* its text is in printer.chains */
};

struct printer {
	struct calltree *tree;
	const struct hist_event *event;
	const struct graph_style *style;
	struct text *out;
	struct text prefix;
	uint64_t branches;
	VEC(struct chain) found;
	struct text chains;
};

static void printer_release(struct printer *printer)
{
	text_release(&printer->prefix);
	vec_release(&printer->found);
	text_release(&printer->chains);
}

/* What goes on into a node's children. */
static struct call_node children_total(const struct call_node *node)
{
	struct call_node total = {};
	for (uint32_t i = 0; i < node->child_count; i++) {
		total.period += node->children[i].period;
		total.samples += node->children[i].samples;
	}
	return total;
}

uint32_t call_node_shown_children(const struct call_node *node, const struct hist_event *event,
				  const struct graph_style *style)
{
	uint64_t whole = style->form == GRAPH_FRACTAL ? children_total(node).period : event->period;
	double least = (double)whole * style->threshold / 100;
	return PARTITION_POINT(node->child_count, i, (double)node->children[i].period >= least);
}

static void add_value(const struct printer *printer, uint64_t period, uint64_t samples,
		      uint64_t whole)
{
	if (printer->style->value == VALUE_PERCENT)
		text_add_percent(printer->out, whole ? 100.0 * (double)period / (double)whole : 0,
				 0);
	else
		text_add_decimal(printer->out,
				 printer->style->value == VALUE_COUNT ? samples : period, 0);
}

static void add_line(const struct printer *printer, const char *start, const char *end)
{
	text_add(printer->out, printer->prefix.at, printer->prefix.len);
	text_puts(printer->out, start);
	text_puts(printer->out, end);
}

/* Prints the calls that every sample of a node goes on to, and gives the last of them. */
static struct call_node *print_run(struct printer *printer, struct call_node *node)
{
	for (calltree_split(printer->tree, node); call_node_continues(node);) {
		node = node->children;
		add_line(printer, node->call->text, "\n");
		calltree_split(printer->tree, node);
	}
	return node;
}

static void print_branches(struct printer *printer, const struct call_node *node)
{
	bool fractal = printer->style->form == GRAPH_FRACTAL;
	struct call_node rest = children_total(node);
	uint64_t whole = fractal ? rest.period : printer->event->period;
	uint32_t shown = call_node_shown_children(node, printer->event, printer->style);
	bool show_rest = fractal && shown && shown < node->child_count;
	for (uint32_t i = 0; i < shown; i++) {
		if (printer->style->most_chains &&
		    printer->branches++ >= printer->style->most_chains)
			return;
		struct call_node *child = &node->children[i];
		bool last = i + 1 == shown && !show_rest;
		add_line(printer, RAIL, "\n");
		add_line(printer, last ? " " : "|", "--");
		add_value(printer, child->period, child->samples, whole);
		text_puts(printer->out, "--");
		text_puts(printer->out, child->call->text);
		text_putc(printer->out, '\n');
		text_puts(&printer->prefix, last ? NO_RAIL : RAIL);
		print_branches(printer, print_run(printer, child));
		printer->prefix.len -= strlen(RAIL);
		rest.period -= child->period;
		rest.samples -= child->samples;
	}
	if (show_rest) {
		add_line(printer, " ", "--");
		add_value(printer, rest.period, rest.samples, whole);
		text_puts(printer->out, "--[...]\n");
	}
}

static void print_tree(struct printer *printer, const char *known)
{
	struct call_node *node = &printer->tree->root;
	text_puts(&printer->prefix, MARGIN);
	calltree_split(printer->tree, node);
	if (!call_node_shown_children(node, printer->event, printer->style))
		return;
	if (known && call_node_continues(node) && !strcmp(node->children->call->text, known)) {
		node = node->children;
		calltree_split(printer->tree, node);
	}
	if (call_node_continues(node)) {
		add_line(printer, "|", "\n");
		add_line(printer, "---", node->children->call->text);
		text_putc(printer->out, '\n');
		text_puts(&printer->prefix, "   ");
		node = print_run(printer, node->children);
	}
	print_branches(printer, node);
}

/* Lists the whole stacks that pass the threshold. `prefix` has the calls so far. */
static void find_chains(struct printer *printer, struct call_node *node)
{
	size_t outer = printer->prefix.len;
	if (node->call && printer->style->form == GRAPH_FLAT) {
		text_printf(&printer->prefix, MARGIN "    %s\n", node->call->text);
	} else if (node->call) {
		text_putc(&printer->prefix, outer ? ';' : ' ');
		text_puts(&printer->prefix, node->call->text);
	}
	calltree_split(printer->tree, node);
	struct call_node going_on = children_total(node);
	struct chain chain = { node->period - going_on.period, node->samples - going_on.samples,
			       printer->found.len, printer->chains.len, printer->prefix.len };
	if (node->call && chain.samples &&
	    hist_share(printer->event, chain.period) >= printer->style->threshold) {
		vec_push(&printer->found, chain);
		text_add(&printer->chains, printer->prefix.at, printer->prefix.len);
	}
	uint32_t shown = call_node_shown_children(node, printer->event, printer->style);
	for (uint32_t i = 0; i < shown; i++)
		find_chains(printer, &node->children[i]);
	printer->prefix.len = outer;
}

static int compare_chains(const void *a, const void *b)
{
	const struct chain *left = a, *right = b;
	return COMPARE(right->period, left->period) ?: COMPARE(left->order, right->order);
}

static void print_chains(struct printer *printer)
{
	bool flat = printer->style->form == GRAPH_FLAT;
	find_chains(printer, &printer->tree->root);
	vec_sort(&printer->found, compare_chains);
	if (printer->style->most_chains)
		printer->found.len = MIN(printer->found.len, printer->style->most_chains);
	vec_for_each(chain, &printer->found) {
		text_puts(printer->out, flat ? NO_RAIL : "");
		add_value(printer, chain->period, chain->samples, printer->event->period);
		text_puts(printer->out, flat ? "\n" : "");
		text_add(printer->out, printer->chains.at + chain->at, chain->length);
		text_putc(printer->out, '\n');
	}
}

void calltree_print(struct calltree *tree, const struct hist_event *event,
		    const struct graph_style *style, const char *known, struct text *text)
{
	AUTO(printer_release) struct printer printer = { tree, event, style, text };
	if (style->form == GRAPH_FLAT || style->form == GRAPH_FOLDED) {
		print_chains(&printer);
		return;
	}
	size_t before = text->len;
	print_tree(&printer, known);
	if (text->len > before)
		text_putc(text, '\n');
}
