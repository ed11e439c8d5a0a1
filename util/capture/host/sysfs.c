#include "util/capture/host/sysfs.h"

#include <dirent.h>

#include "util/base/file.h"
#include "util/base/parse.h"

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

void sysfs_list(const char *directory, struct arena *arena, string_vec *names)
{
	DIR *stream = opendir(directory);
	if (!stream)
		return;
	for (const struct dirent *entry; (entry = readdir(stream));)
		if (entry->d_name[0] != '.')
			vec_push(names, arena_strdup(arena, entry->d_name));
	closedir(stream);
	vec_sort(names, compare_names);
}

const char *sysfs_string(const char *directory, const char *name, struct arena *arena)
{
	AUTO_FREE char *text = file_read_string("%s/%s", directory, name);
	return text ? arena_strdup(arena, text) : NULL;
}

int64_t sysfs_number(const char *directory, const char *name)
{
	AUTO_FREE char *text = file_read_string("%s/%s", directory, name);
	uint64_t number;
	return text && parse_u64(text, &number) ? (int64_t)number : -1;
}

void sysfs_ranges(const char *list, u32_vec *ret)
{
	AUTO(error_drop) struct error *error = list ? parse_ranges(list, ret) : NULL;
	if (error)
		vec_release(ret);
}

const char *sysfs_midr(struct arena *arena)
{
	AUTO_FREE char *cpus = xasprintf("%s/devices/system/cpu", sysfs_root());
	unsigned long first = strtoul(sysfs_string(cpus, "online", arena) ?: "0", NULL, 10);
	AUTO_FREE char *name = xasprintf("cpu%lu/regs/identification/midr_el1", first);
	return sysfs_string(cpus, name, arena);
}
