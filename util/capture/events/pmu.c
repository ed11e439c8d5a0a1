#include "util/capture/events/pmu.h"

#include <ctype.h>
#include <fnmatch.h>

#include "util/base/file.h"
#include "util/base/parse.h"
#include "util/capture/host/sysfs.h"

static bool writes_aux(const struct pmu *pmu)
{
	static const char *const tracers[] = { "arm_spe", "intel_pt", "intel_bts", "cs_etm" };
	for (size_t i = 0; i < ARRAY_LEN(tracers); i++)
		if (pmu_matches(pmu, tracers[i]))
			return true;
	return false;
}

static void load_pmu(struct pmus *pmus, const char *devices, const char *name)
{
	AUTO_FREE char *directory = xasprintf("%s/%s", devices, name);
	int64_t type = sysfs_number(directory, "type");
	if (type < 0)
		return;
	struct pmu pmu = { name, arena_strdup(&pmus->arena, directory), type };
	pmu.has_aux = writes_aux(&pmu);
	pmu.cpus = sysfs_string(directory, "cpus", &pmus->arena);
	pmu.core = pmu.cpus || !strcmp(name, "cpu");
	if (!pmu.core) {
		pmu.cpus = sysfs_string(directory, "cpumask", &pmus->arena);
		pmu.uncore = pmu.cpus && !pmu.has_aux;
	}
	/* A kind of core whose CPUs are all offline can count nothing. */
	if (pmu.core && pmu.cpus && !*pmu.cpus)
		return;
	pmus->cores += pmu.core;
	vec_push(pmus, pmu);
}

void pmus_load(struct pmus *pmus)
{
	if (pmus->loaded)
		return;
	pmus->loaded = true;
	AUTO_FREE char *devices = xasprintf("%s/bus/event_source/devices", sysfs_root());
	AUTO_VEC string_vec names = {};
	sysfs_list(devices, &pmus->arena, &names);
	vec_for_each(name, &names)
		load_pmu(pmus, devices, *name);
}

void pmus_release(struct pmus *pmus)
{
	vec_release(pmus);
	arena_release(&pmus->arena);
}

const struct pmu *pmus_find(const struct pmus *pmus, const char *name)
{
	vec_for_each(pmu, pmus)
		if (!strcasecmp(pmu->name, name))
			return pmu;
	return nullptr;
}

static bool name_matches(const char *name, const char *pattern)
{
	if (!fnmatch(pattern, name, FNM_CASEFOLD))
		return true;
	size_t length = strlen(pattern);
	if (strncasecmp(name, pattern, length) != 0 || name[length] != '_')
		return false;
	const char *number = name + length + 1;
	return *number && !number[strspn(number, "0123456789")];
}

bool pmu_matches(const struct pmu *pmu, const char *pattern)
{
	static const char prefix[] = "uncore_";
	return name_matches(pmu->name, pattern) ||
	       (starts_with(pmu->name, prefix) &&
		name_matches(pmu->name + strlen(prefix), pattern));
}

static bool qualifies_event(const char *name)
{
	static const char *const endings[] = { ".scale", ".unit", ".per-pkg", ".snapshot" };
	const char *dot = strrchr(name, '.');
	for (size_t i = 0; dot && i < ARRAY_LEN(endings); i++)
		if (!strcmp(dot, endings[i]))
			return true;
	return false;
}

void pmu_list(const struct pmu *pmu, const char *folder, struct arena *arena, string_vec *names)
{
	AUTO_FREE char *directory = xasprintf("%s/%s", pmu->directory, folder);
	AUTO_VEC string_vec all = {};
	sysfs_list(directory, arena, &all);
	vec_for_each(name, &all)
		if (!qualifies_event(*name))
			vec_push(names, *name);
}

const char *pmu_read(const struct pmu *pmu, const char *folder, const char *name,
		     struct arena *arena)
{
	AUTO_FREE char *directory = xasprintf("%s/%s", pmu->directory, folder);
	const char *text = sysfs_string(directory, name, arena);
	if (text)
		return text;
	AUTO_VEC string_vec names = {};
	sysfs_list(directory, arena, &names);
	vec_for_each(other, &names)
		if (!strcasecmp(*other, name))
			return sysfs_string(directory, *other, arena);
	return nullptr;
}

bool pmu_field_parse(const char *format, struct pmu_field *ret)
{
	if (!starts_with(format, "config"))
		return false;
	format += strlen("config");
	*ret = (struct pmu_field){ .word = isdigit((unsigned char)*format) ? *format++ - '0' : 0 };
	if (*format != ':')
		return false;
	AUTO_VEC u32_vec bits = {};
	sysfs_ranges(format + 1, &bits);
	if (!bits.len || *vec_last(&bits) >= 64)
		return false;
	vec_for_each(bit, &bits)
		ret->mask |= 1ULL << *bit;
	return true;
}

uint64_t pmu_field_largest(struct pmu_field field)
{
	return UINT64_MAX >> (64 - __builtin_popcountll(field.mask));
}

bool pmu_field_set(struct pmu_field field, uint64_t value, struct perf_event_attr *attr)
{
	__u64 *const words[] = { &attr->config, &attr->config1, &attr->config2, &attr->config3 };
	if (field.word >= ARRAY_LEN(words))
		return !value;
	__u64 *word = words[field.word];
	*word &= ~field.mask;
	for (uint64_t left = field.mask; left; left &= left - 1, value >>= 1)
		if (value & 1)
			*word |= left & -left;
	return true;
}
