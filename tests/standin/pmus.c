/* The stand-in's surroundings: its sysfs tree, its settings and its log. */
#include <dirent.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/standin/standin.h"

/* The linker's names for the ends of a section. */
extern const struct pmu_model *const first_model[] __asm__("__start_pmu_models");
extern const struct pmu_model *const end_of_models[] __asm__("__stop_pmu_models");

bool standin_privileged(void)
{
	return !getenv("STANDIN_ORDINARY");
}

void standin_log(const char *format, ...)
{
	const char *path = getenv("STANDIN_LOG");
	FILE *log = path ? fopen(path, "ae") : nullptr;
	if (!log)
		return;
	va_list args;
	va_start(args, format);
	vfprintf(log, format, args);
	va_end(args);
	fputc('\n', log);
	fclose(log);
}

static void pmu_path(char path[PATH_MAX], const char *pmu, const char *name)
{
	snprintf(path, PATH_MAX, "%s/bus/event_source/devices/%s/%s",
		 getenv("SYSFS_PATH") ?: "/none", pmu, name);
}

bool standin_pmu_file(const char *pmu, const char *name, char *line, size_t size)
{
	char path[PATH_MAX];
	pmu_path(path, pmu, name);
	FILE *file = fopen(path, "re");
	if (!file)
		return false;
	bool read = fgets(line, (int)size, file);
	fclose(file);
	return read;
}

static const struct pmu_model *model_named(const char *pmu)
{
	for (const struct pmu_model *const *model = first_model; model < end_of_models; model++)
		if (!strncmp(pmu, (*model)->prefix, strlen((*model)->prefix)))
			return *model;
	return nullptr;
}

const struct pmu_model *standin_find_pmu(uint32_t type, char *name, size_t size)
{
	char path[PATH_MAX], line[32];
	pmu_path(path, "", "");
	DIR *devices = opendir(path);
	if (!devices)
		return nullptr;
	const struct pmu_model *model = nullptr;
	for (const struct dirent *entry; !model && (entry = readdir(devices));) {
		if (standin_pmu_file(entry->d_name, "type", line, sizeof(line)) &&
		    strtoul(line, nullptr, 10) == type) {
			model = model_named(entry->d_name);
			snprintf(name, size, "%.*s", (int)size - 1, entry->d_name);
		}
	}
	closedir(devices);
	return model;
}

bool standin_pmu_has_cpu(const char *pmu, int cpu)
{
	char list[256];
	if (cpu < 0 || (!standin_pmu_file(pmu, "cpumask", list, sizeof(list)) &&
			!standin_pmu_file(pmu, "cpus", list, sizeof(list))))
		return true;
	for (char *at = list;; at++) {
		long first = strtol(at, &at, 10),
		     last = *at == '-' ? strtol(at + 1, &at, 10) : first;
		if (cpu >= first && cpu <= last)
			return true;
		if (*at != ',')
			return false;
	}
}
