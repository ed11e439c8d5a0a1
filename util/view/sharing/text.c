#include "util/view/sharing/text.h"

#include <inttypes.h>

#include "util/base/parse.h"
#include "util/view/sharing/table.h"

static const char *verdict_label(enum verdict verdict)
{
	static const char *const labels[] = { [VERDICT_UNKNOWN] = "CONTENDED",
					      [VERDICT_FALSE] = "FALSE SHARING",
					      [VERDICT_TRUE] = "TRUE SHARING",
					      [VERDICT_BOTH] = "FALSE AND TRUE SHARING" };
	return labels[verdict];
}

const char *sharing_access_kind(const struct sharing_access *access)
{
	return access->atomic	 ? "atomic"
	       : !access->writes ? "read"
	       : access->reads	 ? "update"
				 : "write";
}

void text_add_sharing_data(struct text *text, const struct sharing_data *data)
{
	uint64_t index;
	bool has_index = sharing_data_index(data, &index);
	if (has_index && data->field)
		text_printf(text, "[%" PRIu64 "].%s", index, data->field);
	else if (has_index && data->object_name)
		text_printf(text, "%s[%" PRIu64 "]", data->object_name, index);
	else if (data->field || data->object != OBJECT_GLOBAL || !data->object_name)
		text_puts(text, data->field ?: data->type_name ?: "");
	else if (!data->type && data->object_offset)
		text_printf(text, "%s+%" PRIu64, data->object_name, data->object_offset);
	else
		text_puts(text, data->object_name);
}

PRINTF_LIKE(3) static void add_paragraph(struct text *text, int indent, const char *format, ...)
{
	AUTO_TEXT struct text words = {};
	va_list args;
	va_start(args, format);
	text_vprintf(&words, format, args);
	va_end(args);
	text_add_wrapped(text, text_string(&words), indented(indent, indent));
}

static const char *cost_unit(const struct sharing *sharing)
{
	return sharing->source == SHARING_TIMER ? "time" : "load latency";
}

/* An object that starts within a line has no numbered lines: two real ones could get one number. */
static void add_part_of_type(struct text *text, uint32_t line_size,
			     const struct sharing_access *access)
{
	const struct sharing_data *data = &access->data;
	uint64_t before = access->line_offset % line_size;
	if (data->offset % line_size == before)
		text_printf(text, ", cache line %" PRIu64, data->offset / line_size);
	else
		text_printf(text, ", bytes %" PRIu64 "-%" PRIu64,
			    data->offset - MIN(data->offset, before),
			    MIN(data->offset + line_size - before, data->type->size) - 1);
}

void text_add_sharing_subject(struct text *text, const struct sharing *sharing,
			      const struct sharing_finding *finding)
{
	const struct sharing_data *data = &finding->subject->data;
	if (finding->fix.kind == FIX_ALIGN_GLOBALS) {
		text_puts(text, "neighbouring globals");
	} else if (data->field) {
		text_puts(text, data->type_name);
		if (data->type->size > sharing->cacheline_size && !data->is_indexed)
			add_part_of_type(text, sharing->cacheline_size, finding->subject);
	} else {
		text_puts(text, data->type_name ?: "unknown type");
	}
	if (finding->line_count > 1)
		text_printf(text, ", %u lines", finding->line_count);
}

void text_add_sharing_distance(struct text *text, const struct sharing_distance *distance)
{
	if (distance->cpus.len < 2)
		return;
	text_puts(text, "CPUs ");
	text_add_ranges(text, &distance->cpus);
	const char *joint = " share ";
	if (distance->one_core)
		text_printf(text, "%sone core", joint);
	else if (distance->cache)
		text_printf(text, "%sL%u", joint, distance->cache->level);
	else if (distance->caches_known)
		text_printf(text, "%sno cache", joint);
	if (distance->one_core || distance->caches_known)
		joint = "; ";
	if (distance->domain) {
		text_printf(text, "%sscheduler domain ", joint);
		text_add_name(text, distance->domain);
		joint = "; ";
	}
	if (distance->nodes.len) {
		text_puts(text, distance->nodes.len == 1 ? joint
				: *joint == ';'		 ? "; across "
							 : " span ");
		text_printf(text, "NUMA node%s ", plural(distance->nodes.len));
		text_add_ranges(text, &distance->nodes);
	}
}

static void add_heading(const struct sharing *sharing, const struct sharing_finding *finding,
			size_t rank, struct text *text)
{
	AUTO_TEXT struct text line = {};
	text_printf(&line, "%zu. %s   %s", rank, verdict_label(finding->verdict),
		    sharing->source == SHARING_TIMER ? "up to " : "");
	text_add_cost(&line, finding->cost);
	text_printf(&line, " of %s   ", cost_unit(sharing));
	text_add_sharing_subject(&line, sharing, finding);
	text_add_wrapped(text, text_string(&line), indented(0, INDENT));

	line.len = 0;
	const struct sharing_data *data = &finding->subject->data;
	text_puts(&line, object_kind_name(data->object));
	if (data->object_name && finding->fix.kind != FIX_ALIGN_GLOBALS)
		text_printf(&line, " `%s`", data->object_name);
	text_printf(&line, ", %#" PRIx64 "%s", finding->address,
		    finding->distance.cpus.len > 1 ? "   " : "");
	text_add_sharing_distance(&line, &finding->distance);
	text_add_wrapped(text, text_string(&line), indented(INDENT, INDENT));
}

static void add_transfer_counts(const struct memory_counts *counts, struct text *text)
{
	static const char *const names[] = { "remote HITM", "local HITM", "remote peer",
					     "local peer" };
	AUTO_TEXT struct text line = {};
	for (enum transfer kind = 0; kind < TRANSFER_NONE; kind++) {
		const struct latency *latency = &counts->latencies[kind];
		if (!counts->transfers[kind])
			continue;
		text_printf(&line, "%" PRIu64 " %s", counts->transfers[kind], names[kind]);
		if (latency->cycles)
			text_printf(&line, " (%" PRIu64 " cycles)",
				    latency->cycles / latency->loads);
		text_puts(&line, ", ");
	}
	add_paragraph(text, INDENT, "%s%s%" PRIu64 " load%s, %" PRIu64 " store%s",
		      text_string(&line), line.len ? "in " : "", counts->loads,
		      plural(counts->loads), counts->stores, plural(counts->stores));
}

static void add_fix(const struct sharing_fix *fix, struct text *text)
{
	AUTO_TEXT struct text line = {};
	const char *only = fix->edits.len == 1 ? fix->edits.at->declaration : nullptr;
	bool declares = fix->edits.len && fix->edits.at->declaration;
	text_printf(&line, "%s: %s%c", fix->kind == FIX_NONE ? "Next" : "Fix", fix->advice,
		    declares ? ':' : '.');
	bool fits =
		only && INDENT + text_columns(text_string(&line)) + 1 + text_columns(only) <= WIDTH;
	if (fits)
		text_printf(&line, " %s", only);
	text_add_wrapped(text, text_string(&line), indented(INDENT, INDENT + 5));
	vec_for_each(edit, &fix->edits)
		if (edit->declaration && !fits)
			text_add_wrapped(text, edit->declaration, indented(INDENT + 7, INDENT + 9));
	if (fix->caveat)
		add_paragraph(text, INDENT + 5, "%s.", fix->caveat);
}

void sharing_add_finding(const struct sharing *sharing, const struct sharing_style *style,
			 size_t rank, struct text *text)
{
	const struct sharing_finding *finding = &sharing->findings.at[rank - 1];
	add_heading(sharing, finding, rank, text);
	if (sharing->source != SHARING_TIMER)
		add_transfer_counts(&finding->counts, text);
	size_t left_out = sharing_add_accesses(finding, style, text);
	if (left_out)
		add_paragraph(text, INDENT + 2, "and %zu more, which --show-all lists", left_out);
	add_fix(&finding->fix, text);
}

static void add_timer_basis(const struct sharing_basis *basis, struct text *text)
{
	text_printf(text, "%.0f%% gave an address. ",
		    100.0 * (double)basis->addressed / (double)basis->samples);
	if (basis->threads < 2) {
		text_puts(text, "One thread shares with no one.");
		return;
	}
	text_printf(text,
		    "Another thread was running during %.0f%%, and %" PRIu64
		    " written line%s had several users.",
		    basis->concurrent, basis->shared_lines, plural(basis->shared_lines));
	if (basis->undecodable >= 5)
		text_printf(text,
			    " %.0f%% of the time is in code that could not be decoded, most "
			    "of it in %s.",
			    basis->undecodable, basis->worst_undecodable);
	if (basis->unresolved >= 1)
		text_printf(text, " %.0f%% is in accesses whose address was lost.",
			    basis->unresolved);
	if (basis->samples < 2000)
		text_puts(text, " So few samples can miss contention: record for longer.");
}

static void add_hardware_basis(const struct sharing *sharing, struct text *text)
{
	const struct memory_counts *counts = &sharing->counts;
	text_printf(text, "%" PRIu64 " loads and %" PRIu64 " stores. ", counts->loads,
		    counts->stores);
	if (sharing->basis.sees_transfers)
		text_printf(text,
			    "%" PRIu64 " HITMs and %" PRIu64 " peer hits fell on %" PRIu64
			    " line%s.",
			    memory_counts_hitm(counts), memory_counts_peer(counts),
			    sharing->basis.shared_lines, plural(sharing->basis.shared_lines));
	else
		text_puts(text,
			  "They do not say which cache served them, so contention is inferred "
			  "from their times.");
}

void sharing_add_basis(const struct sharing *sharing, struct text *text)
{
	static const char *const sources[] = { [SHARING_TIMER] = "timer",
					       [SHARING_PEBS] = "PEBS",
					       [SHARING_IBS] = "IBS",
					       [SHARING_SPE] = "SPE" };
	const struct sharing_basis *basis = &sharing->basis;
	AUTO_TEXT struct text words = {};
	text_printf(&words, "From %" PRIu64 " %s sample%s of %u thread%s", basis->samples,
		    sources[sharing->source], plural(basis->samples), basis->threads,
		    plural(basis->threads));
	if (basis->cpus)
		text_printf(&words, " on %u CPU%s", basis->cpus, plural(basis->cpus));
	text_printf(&words, " in %.2f s: ", basis->seconds);
	if (sharing->source == SHARING_TIMER)
		add_timer_basis(basis, &words);
	else
		add_hardware_basis(sharing, &words);
	if (basis->minor)
		text_printf(&words, " --show-all adds %u cheaper line%s (%.1f%% of %s in all).",
			    basis->minor, plural(basis->minor), basis->minor_cost,
			    cost_unit(sharing));
	if (basis->thin_cost >= LEAST_UNJUDGED_PERCENT)
		text_printf(&words, " %u line%s (%.1f%% of %s) had too few samples to judge.",
			    basis->thin, plural(basis->thin), basis->thin_cost, cost_unit(sharing));
	text_add_wrapped(text, text_string(&words), indented(0, 0));
	if (!sharing->unresolved.len)
		return;
	add_paragraph(text, 0,
		      "These hot accesses may hide more: their addresses could not be found. An "
		      "optimised build loses fewer.");
	sharing_add_unresolved(sharing, text);
}

void sharing_add_losses(const struct profile *profile, struct text *text)
{
	AUTO_TEXT struct text lines = {};
	profile_describe_losses(profile, &lines);
	text_add_wrapped_lines(text, &lines, indented(0, 2));
}

void sharing_add_no_finding(const struct sharing *sharing, struct text *text)
{
	text_printf(text, "No contended cache line was found%s.\n",
		    sharing->unresolved.len ? " among the addresses that are known" : "");
	enum sharing_doubt doubt = sharing_doubt(sharing);
	if (doubt == DOUBT_UNJUDGED)
		add_paragraph(text, 0,
			      "But %.0f%% of the %s is in shared lines that could not be judged: "
			      "record for longer.",
			      sharing->basis.thin_cost, cost_unit(sharing));
	else if (doubt == DOUBT_SELDOM_AT_ONCE)
		text_puts(text, "But the threads seldom ran at once.\n");
}

void text_add_sharing_doubt(struct text *text, const struct sharing *sharing)
{
	enum sharing_doubt doubt = sharing_doubt(sharing);
	if (doubt == DOUBT_UNJUDGED)
		text_printf(text, "%.0f%% could not be judged", sharing->basis.thin_cost);
	else if (doubt != DOUBT_NONE)
		text_puts(text, doubt == DOUBT_UNRESOLVED ? "hot addresses are unknown"
							  : "threads seldom ran at once");
}

void sharing_add_report(const struct sharing *sharing, const struct sharing_style *style,
			struct text *text)
{
	for (size_t rank = 1; rank <= sharing->findings.len; rank++) {
		sharing_add_finding(sharing, style, rank, text);
		text_putc(text, '\n');
	}
	if (!sharing->findings.len) {
		sharing_add_no_finding(sharing, text);
		text_putc(text, '\n');
	}
	sharing_add_basis(sharing, text);
}
