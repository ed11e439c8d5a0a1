#include "util/capture/events/tracefs.h"

#include <errno.h>
#include <fnmatch.h>

#include "util/base/file.h"
#include "util/capture/host/sysfs.h"
#include "util/data/record_build.h"

struct error *tracefs_find(struct arena *arena, const char **ret)
{
	AUTO_FREE char *usual = xasprintf("%s/kernel/tracing", sysfs_root());
	AUTO_FREE char *older = xasprintf("%s/kernel/debug/tracing", sysfs_root());
	const char *const places[] = { getenv("TRACEFS_PATH") ?: usual, older };
	bool refused = false;
	for (size_t i = 0; i < ARRAY_LEN(places); i++) {
		AUTO_FREE char *events = xasprintf("%s/events", places[i]);
		if (!access(events, R_OK | X_OK)) {
			*ret = arena_strdup(arena, places[i]);
			return NULL;
		}
		refused |= !i && errno == EACCES;
	}
	if (refused)
		return error_format("no permission to read the tracepoints in '%s'; run as root, "
				    "or 'sudo mount -o remount,mode=750,gid=%u %s'",
				    places[0], getgid(), places[0]);
	return error_format("tracefs is not mounted; run 'sudo mount -t tracefs nodev %s'",
			    places[0]);
}

static void match_names(const char *directory, const char *pattern, struct arena *arena,
			string_vec *names)
{
	AUTO_VEC string_vec all = { 0 };
	sysfs_list(directory, arena, &all);
	vec_for_each(name, &all)
		if (!fnmatch(pattern, *name, FNM_CASEFOLD))
			vec_push(names, *name);
}

void tracefs_match(const char *root, struct tracepoint pattern, struct arena *arena,
		   tracepoint_vec *matches)
{
	AUTO_FREE char *events = xasprintf("%s/events", root);
	AUTO_VEC string_vec systems = { 0 };
	match_names(events, pattern.system, arena, &systems);
	vec_for_each(system, &systems) {
		AUTO_FREE char *directory = xasprintf("%s/%s", events, *system);
		AUTO_VEC string_vec names = { 0 };
		match_names(directory, pattern.name, arena, &names);
		vec_for_each(name, &names) {
			AUTO_FREE char *id = xasprintf("%s/%s/id", directory, *name);
			if (!access(id, F_OK))
				vec_push(matches, (struct tracepoint){ *system, *name });
		}
	}
}

int64_t tracefs_id(const char *root, struct tracepoint tracepoint)
{
	AUTO_FREE char *directory =
		xasprintf("%s/events/%s/%s", root, tracepoint.system, tracepoint.name);
	return sysfs_number(directory, "id");
}

/* An event's name usually tells its tracepoint; one that the user renamed takes a search. */
static struct error *identify(const char *root, const struct event *event, struct arena *arena,
			      struct tracepoint *ret)
{
	const char *colon = strchrnul(event->name, ':');
	const char *name = colon + (*colon == ':');
	*ret = (struct tracepoint){ arena_strndup(arena, event->name, colon - event->name),
				    arena_strndup(arena, name, strcspn(name, ":/")) };
	if (tracefs_id(root, *ret) == (int64_t)event->attr.config)
		return NULL;
	AUTO_VEC tracepoint_vec all = { 0 };
	tracefs_match(root, (struct tracepoint){ "*", "*" }, arena, &all);
	vec_for_each(tracepoint, &all) {
		*ret = *tracepoint;
		if (tracefs_id(root, *ret) == (int64_t)event->attr.config)
			return NULL;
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
	AUTO_TEXT struct text contents = { 0 };
	TRY(file_read(path, &contents));
	put_u64(out, contents.len);
	text_add(out, contents.at, contents.len);
	return NULL;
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
	return NULL;
}

static struct error *put_systems(struct text *out, const char *events, const tracepoint_vec *used)
{
	TRY(put_formats(out, events, "ftrace", used));
	AUTO_VEC string_vec systems = { 0 };
	vec_for_each(tracepoint, used)
		if (strcmp(tracepoint->system, "ftrace") != 0 &&
		    (!systems.len || strcmp(*vec_last(&systems), tracepoint->system) != 0))
			vec_push(&systems, tracepoint->system);
	put_u32(out, systems.len);
	vec_for_each(system, &systems) {
		put_terminated(out, *system);
		TRY(put_formats(out, events, *system, used));
	}
	return NULL;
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
	return NULL;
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

struct error *tracefs_describe(const event_vec *events, struct text *out)
{
	AUTO(arena_release) struct arena arena = { 0 };
	AUTO_VEC tracepoint_vec used = { 0 };
	const char *root = NULL;
	vec_for_each(event, events) {
		if ((*event)->attr.type != PERF_TYPE_TRACEPOINT || repeats_earlier(events, *event))
			continue;
		if (!root)
			TRY(tracefs_find(&arena, &root));
		TRY(identify(root, *event, &arena, vec_push(&used, (struct tracepoint){ 0 })));
	}
	vec_sort(&used, compare_tracepoints);
	return used.len ? put_tracing_data(out, root, &used) : NULL;
}
