#include "util/capture/events/tracefs.h"

#include <errno.h>
#include <fnmatch.h>

#include "util/base/file.h"
#include "util/capture/host/sysfs.h"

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
			return nullptr;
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
	AUTO_VEC string_vec all = {};
	sysfs_list(directory, arena, &all);
	vec_for_each(name, &all)
		if (!fnmatch(pattern, *name, FNM_CASEFOLD))
			vec_push(names, *name);
}

void tracefs_match(const char *root, struct tracepoint pattern, struct arena *arena,
		   tracepoint_vec *matches)
{
	AUTO_FREE char *events = xasprintf("%s/events", root);
	AUTO_VEC string_vec systems = {};
	match_names(events, pattern.system, arena, &systems);
	vec_for_each(system, &systems) {
		AUTO_FREE char *directory = xasprintf("%s/%s", events, *system);
		AUTO_VEC string_vec names = {};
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
