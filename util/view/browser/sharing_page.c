/* Contended cache lines, each with a map of its bytes by thread. */
#include <inttypes.h>

#include "util/view/browser/pages.h"
#include "util/view/sharing/table.h"

enum {
	STRIP_BYTES = 64,
	WORD_BYTES = 8,
	LABEL_WIDTH = 12,
};

/* What a thread does to a byte. The later outweighs the earlier. */
enum use {
	USE_NONE,
	USE_READ,
	USE_WRITE,
	USE_ATOMIC,
};

static bool covers(const struct sharing_access *access, uint32_t byte)
{
	return access->in_worst_line && byte - access->line_offset < (access->size ?: 1);
}

static void add_byte(struct text *text, const struct sharing_finding *finding, uint32_t tid,
		     uint32_t byte)
{
	enum use use = USE_NONE;
	bool overlaps = false;
	vec_for_each(access, &finding->accesses) {
		if (access->tid != tid || !covers(access, byte))
			continue;
		use = MAX(use, access->atomic ? USE_ATOMIC : access->writes ? USE_WRITE : USE_READ);
		overlaps |= access->overlaps;
	}
	text_puts(text, !use ? LOOK_FAINT : use == USE_READ ? LOOK_WARM : LOOK_HOT);
	text_putc(text, (overlaps ? ".RWA" : ".rwa")[use]);
}

static void add_ruler(struct sheet *sheet, uint32_t first, uint32_t end)
{
	text_printf(&sheet->text, LOOK_ACCENT "%*s ", LABEL_WIDTH, "thread\\byte");
	for (uint32_t byte = first; byte < end; byte += WORD_BYTES)
		text_printf(&sheet->text, "%-*u", WORD_BYTES, byte);
	sheet_end_line(sheet, (struct link){});
}

/* Each name starts at its first byte, and is cut where the next starts. */
static void add_names(struct sheet *sheet, const struct sharing_finding *finding, uint32_t first,
		      uint32_t end)
{
	struct text *text = &sheet->text;
	AUTO_TEXT struct text name = {};
	uint32_t at = first;
	text_printf(text, "%*s ", LABEL_WIDTH, "");
	vec_for_each(access, &finding->accesses) {
		uint32_t byte = access->line_offset;
		if (!access->in_worst_line || byte >= end || byte < at || (byte == at && name.len))
			continue;
		text_add_fitted(text, text_string(&name), (int)(at - byte));
		at = byte;
		name.len = 0;
		text_putc(&name, '^');
		const char *last_part =
			access->data.field ? strrchr(access->data.field, '.') : nullptr;
		if (last_part)
			text_puts(&name, last_part + 1);
		else
			text_add_sharing_data(&name, &access->data);
	}
	sheet_add(sheet, (struct link){}, "%s", text_string(&name));
}

static struct error *show_accesses(struct browser *browser, const struct link *link)
{
	const struct sharing_finding *finding = link->subject;
	struct sheet *sheet = sheet_push(browser, &sheet_with_heading, "");
	text_printf(&sheet->title, "Thread %zu in the line at %#" PRIx64, link->index,
		    finding->address);
	sheet->heading = "  Cost  Byte Size  Access  Data and code";
	vec_for_each(access, &finding->accesses) {
		if (access->tid != link->index)
			continue;
		struct text *text = &sheet->text;
		size_t start = text->len;
		text_add_cost(text, access->cost);
		text_pad(text, start, 6);
		text_printf(text, " %5u %4u  %-6s  ", access->line_offset, access->size,
			    sharing_access_kind(access));
		text_add_sharing_data(text, &access->data);
		const struct sharing_code *code = &access->code;
		text_printf(text, "  %s  " LOOK_FAINT, code->function ?: "");
		if (code->file)
			text_printf(text, "%s:%u", basename(code->file), code->line);
		sheet_add(sheet, link_to_code(nullptr, code->place), "%s",
			  code->file ? "" : code->binary ?: "");
	}
	return nullptr;
}

static void add_map(struct sheet *sheet, const struct sharing *sharing,
		    struct sharing_finding *finding)
{
	AUTO_VEC u32_vec threads = {};
	vec_for_each(access, &finding->accesses)
		if (access->in_worst_line)
			sorted_insert(&threads, access->tid);
	for (uint32_t first = 0; first < sharing->span; first += STRIP_BYTES) {
		uint32_t end = MIN(first + STRIP_BYTES, sharing->span);
		text_putc(&sheet->text, '\n');
		add_ruler(sheet, first, end);
		vec_for_each(tid, &threads) {
			text_printf(&sheet->text, "%*u ", LABEL_WIDTH, *tid);
			for (uint32_t byte = first; byte < end; byte++)
				add_byte(&sheet->text, finding, *tid, byte);
			sheet_end_line(sheet, (struct link){ show_accesses, finding, *tid });
		}
		add_names(sheet, finding, first, end);
	}
}

void sharing_page_push(struct browser *browser, const struct sharing *sharing,
		       const struct sharing_style *style)
{
	struct sheet *sheet = sheet_push(browser, &sheet_of_links, "");
	text_printf(&sheet->title, "%zu finding%s", sharing->findings.len,
		    plural(sharing->findings.len));
	if (sharing->findings.len)
		text_puts(&sheet->title, " | r read, w write, a atomic; capitals: truly shared");
	else
		sharing_add_report(sharing, style, &sheet->text);
	for (size_t i = 0; i < sharing->findings.len; i++) {
		text_puts(&sheet->text, LOOK_BOLD);
		sharing_add_finding(sharing, style, i + 1, &sheet->text);
		sheet_end_lines(sheet, (struct link){});
		add_map(sheet, sharing, &sharing->findings.at[i]);
		text_putc(&sheet->text, '\n');
	}
	if (sharing->findings.len)
		sharing_add_basis(sharing, &sheet->text);
	sharing_add_losses(*browser->source->profiles.at, &sheet->text);
	sheet_end_lines(sheet, (struct link){});
}

struct error *sharing_page_find(struct browser *browser)
{
	browser_busy(browser, "Looking for contended cache lines");
	TRY(browser_source_find_sharing(browser->source));
	sharing_page_push(browser, browser->source->sharing, &(struct sharing_style){});
	return nullptr;
}
