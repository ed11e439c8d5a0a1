#include "util/capture/host/tracing_section.h"

#include "util/base/file.h"
#include "util/capture/events/tracefs.h"
#include "util/data/record_build.h"

/* An event's name usually tells its tracepoint; one that the user renamed takes a search. */
static struct error *identify(const char *root, const struct event *event, struct arena *arena,
			      struct tracepoint *ret)
{
	const char *colon = strchrnul(event->name, ':');
	const char *name = colon + (*colon == ':');
	*ret = (struct tracepoint){ arena_strndup(arena, event->name, colon - event->name),
				    arena_strndup(arena, name, strcspn(name, ":/")) };
	if (tracefs_id(root, *ret) == (int64_t)event->attr.config)
		return nullptr;
	AUTO_VEC tracepoint_vec all = {};
	tracefs_match(root, (struct tracepoint){ "*", "*" }, arena, &all);
	vec_for_each(tracepoint, &all) {
		*ret = *tracepoint;
		if (tracefs_id(root, *ret) == (int64_t)event->attr.config)
			return nullptr;
	}
	return error_format("'%s' is not among the tracepoints in '%s'", event->name, root);
}

static void put_terminated(struct text *out, const char *string)
{
	text_add(out, string, strlen(string) + 1);
}

static struct error *put_sized_file(struct text *out, const char *directory, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", directory, name);
	AUTO_TEXT struct text contents = {};
	TRY(file_read(path, &contents));
	put_u64(out, contents.len);
	text_add(out, contents.at, contents.len);
	return nullptr;
}

static struct error *put_formats(struct text *out, const char *events, const char *system,
				 const tracepoint_vec *used)
{
	uint32_t count = 0;
	vec_for_each(tracepoint, used)
		count += !strcmp(tracepoint->system, system);
	put_u32(out, count);
	vec_for_each(tracepoint, used) {
		if (strcmp(tracepoint->system, system) != 0)
			continue;
		AUTO_FREE char *format = xasprintf("%s/%s/format", system, tracepoint->name);
		TRY(put_sized_file(out, events, format));
	}
	return nullptr;
}

static struct error *put_systems(struct text *out, const char *events, const tracepoint_vec *used)
{
	TRY(put_formats(out, events, "ftrace", used));
	AUTO_VEC string_vec systems = {};
	vec_for_each(tracepoint, used)
		if (strcmp(tracepoint->system, "ftrace") != 0 &&
		    (!systems.len || strcmp(*vec_last(&systems), tracepoint->system) != 0))
			vec_push(&systems, tracepoint->system);
	put_u32(out, systems.len);
	vec_for_each(system, &systems) {
		put_terminated(out, *system);
		TRY(put_formats(out, events, *system, used));
	}
	return nullptr;
}

static struct error *put_tracing_data(struct text *out, const char *root,
				      const tracepoint_vec *used)
{
	text_puts(out, "\027\010Dtracing");
	put_terminated(out, "0.6");
	text_putc(out, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	text_putc(out, sizeof(long));
	put_u32(out, sysconf(_SC_PAGESIZE));
	AUTO_FREE char *events = xasprintf("%s/events", root);
	static const char *const headers[] = { "header_page", "header_event" };
	for (size_t i = 0; i < ARRAY_LEN(headers); i++) {
		put_terminated(out, headers[i]);
		TRY(put_sized_file(out, events, headers[i]));
	}
	TRY(put_systems(out, events, used));
	put_u32(out, 0); /* kallsyms: the build-id cache has it */
	AUTO_FREE char *strings = file_read_string("%s/printk_formats", root);
	put_u32(out, strings ? strlen(strings) : 0);
	text_puts(out, strings ?: "");
	put_u64(out, 0); /* saved command lines: COMM records name the threads */
	return nullptr;
}

static int compare_tracepoints(const void *left, const void *right)
{
	const struct tracepoint *a = left, *b = right;
	return strcmp(a->system, b->system) ?: strcmp(a->name, b->name);
}

static bool repeats_earlier(const event_vec *events, const struct event *event)
{
	for (struct event *const *other = events->at; *other != event; other++)
		if ((*other)->attr.type == event->attr.type &&
		    (*other)->attr.config == event->attr.config)
			return true;
	return false;
}

struct error *put_tracing_section(struct text *out, const event_vec *events)
{
	AUTO(arena_release) struct arena arena = {};
	AUTO_VEC tracepoint_vec used = {};
	const char *root = nullptr;
	vec_for_each(event, events) {
		if ((*event)->attr.type != PERF_TYPE_TRACEPOINT || repeats_earlier(events, *event))
			continue;
		if (!root)
			TRY(tracefs_find(&arena, &root));
		TRY(identify(root, *event, &arena, vec_push(&used, (struct tracepoint){})));
	}
	vec_sort(&used, compare_tracepoints);
	return used.len ? put_tracing_data(out, root, &used) : nullptr;
}
