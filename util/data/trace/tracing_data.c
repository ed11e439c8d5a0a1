#include "util/data/trace/tracing_data.h"

/* The rest of the next line, if that starts with `label`. */
static struct cursor take_line(struct cursor *c, const char *label)
{
	const uint8_t *end = c->left ? memchr(c->at, '\n', c->left) : nullptr;
	struct cursor line = cursor_split(c, end ? end - c->at : 0);
	const uint8_t *start = cursor_take(&line, strlen(label), 1);

	cursor_u8(c);
	line.overrun |= !start || memcmp(start, label, strlen(label)) != 0;
	return line;
}

static void take_formats(struct tracing_data *data, struct cursor *c, const char *system)
{
	for (uint32_t count = cursor_u32(c); count && !c->overrun; count--) {
		struct tracepoint_format format = { .system = system,
						    .text = cursor_split(c, cursor_u64(c)) };
		struct cursor lines = format.text;
		format.name = take_line(&lines, "name: ");
		struct cursor id = take_line(&lines, "ID: ");
		while (id.left)
			format.id = format.id * 10 + (cursor_u8(&id) & 15);
		if (!format.name.overrun && !id.overrun)
			vec_push(&data->formats, format);
	}
}

static int compare_formats(const void *a, const void *b)
{
	return COMPARE(((const struct tracepoint_format *)a)->id,
		       ((const struct tracepoint_format *)b)->id);
}

void tracing_data_parse(struct cursor c, struct tracing_data *ret)
{
	static const char magic[10] = { 23, 8, 68, 't', 'r', 'a', 'c', 'i', 'n', 'g' };
	const uint8_t *start = cursor_take(&c, 1, sizeof(magic));

	*ret = (struct tracing_data){};
	if (!start || memcmp(start, magic, sizeof(magic)) != 0)
		return;
	cursor_string(&c); /* the version */
	c.swap = ret->big_endian = cursor_u8(&c);
	ret->long_size = cursor_u8(&c);
	ret->page_size = cursor_u32(&c);
	/* Two files describe ftrace's own ring, which perf events do not use. */
	for (int i = 0; i < 2; i++) {
		cursor_string(&c);
		cursor_take(&c, cursor_u64(&c), 1);
	}
	take_formats(ret, &c, "ftrace");
	for (uint32_t count = cursor_u32(&c); count && !c.overrun; count--)
		take_formats(ret, &c, cursor_string(&c));
	cursor_take(&c, cursor_u32(&c), 1); /* kallsyms, long left empty */
	ret->printk_formats = cursor_split(&c, cursor_u32(&c));
	vec_sort(&ret->formats, compare_formats);
}

const struct tracepoint_format *tracing_data_find(const struct tracing_data *data, uint64_t id)
{
	size_t at = PARTITION_POINT(data->formats.len, i, data->formats.at[i].id < id);
	return at < data->formats.len && data->formats.at[at].id == id ? &data->formats.at[at]
								       : nullptr;
}
