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
	return text ? arena_strdup(arena, text) : nullptr;
}

int64_t sysfs_number(const char *directory, const char *name)
{
	AUTO_FREE char *text = file_read_string("%s/%s", directory, name);
	uint64_t number;
	return text && parse_u64(text, &number) ? (int64_t)number : -1;
}

void sysfs_ranges(const char *list, u32_vec *ret)
{
	AUTO(error_drop) struct error *error = list ? parse_ranges(list, ret) : nullptr;
	if (error)
		vec_release(ret);
}

char *sysfs_online_cpus(void)
{
	return file_read_string("%s/devices/system/cpu/online", sysfs_root())
		       ?: xasprintf("0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1);
}

uint64_t sysfs_midr(uint32_t cpu)
{
	AUTO_FREE char *text = file_read_string(
		"%s/devices/system/cpu/cpu%u/regs/identification/midr_el1", sysfs_root(), cpu);
	return text ? strtoull(text, nullptr, 16) : 0;
}

uint64_t sysfs_first_midr(void)
{
	AUTO_FREE char *online = sysfs_online_cpus();
	return sysfs_midr(strtoul(online, nullptr, 10));
}
