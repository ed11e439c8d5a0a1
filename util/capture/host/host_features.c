#include "util/capture/host/host_features.h"

#include <inttypes.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <time.h>

#include "arch/arch.h"
#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/base/version.h"
#include "util/capture/events/pmu.h"
#include "util/capture/host/schedstat.h"
#include "util/capture/host/sysfs.h"
#include "util/capture/host/topology.h"
#include "util/capture/host/tracing_section.h"

static void set_string(struct features *features, enum feature feature, const char **field,
		       const char *value)
{
	if (!value)
		return;
	*field = arena_strdup(&features->arena, value);
	features_set(features, feature);
}

static void collect_system(struct features *features)
{
	set_string(features, FEATURE_VERSION, &features->version, "perch-" PERCH_VERSION);
	struct sysinfo memory;
	if (!sysinfo(&memory)) {
		features->total_memory_kb = (uint64_t)memory.totalram * memory.mem_unit / 1024;
		features_set(features, FEATURE_TOTAL_MEM);
	}
	struct utsname system;
	if (uname(&system))
		return;
	set_string(features, FEATURE_HOSTNAME, &features->hostname, system.nodename);
	set_string(features, FEATURE_OSRELEASE, &features->os_release, system.release);
	set_string(features, FEATURE_ARCH, &features->machine, system.machine);
	const struct arch *arch = arch_by_name(system.machine);
	if (arch) {
		features->elf_machine = arch->elf_machine;
		features_set(features, FEATURE_E_MACHINE);
	}
}

/* Only the first CPU's lines: the kernel takes long to write them all. */
static void read_cpuinfo(struct arena *arena, feature_pair_vec *pairs)
{
	AUTO(stream_drop) FILE *stream = fopen("/proc/cpuinfo", "re");
	AUTO_FREE char *line = nullptr;
	size_t room = 0;
	while (stream && getline(&line, &room, stream) > 1) {
		const char *value = strchrnul(line, ':');
		value += strspn(value, ": ");
		vec_push(pairs, (struct feature_pair){
					arena_strndup(arena, line, strcspn(line, "\t:")),
					arena_strndup(arena, value, strcspn(value, "\n")) });
	}
}

static char *x86_cpu_id(const feature_pair_vec *cpuinfo)
{
	const char *vendor = feature_pair_find(cpuinfo, "vendor_id");
	const char *family = feature_pair_find(cpuinfo, "cpu family");
	const char *model = feature_pair_find(cpuinfo, "model");
	const char *stepping = feature_pair_find(cpuinfo, "stepping");
	if (!vendor || !family || !model || !stepping)
		return nullptr;
	return xasprintf("%s,%s,%s,%s", vendor, family, model, stepping);
}

static void collect_cpu_model(struct features *features)
{
	AUTO(arena_release) struct arena arena = {};
	AUTO_VEC feature_pair_vec cpuinfo = {};
	read_cpuinfo(&arena, &cpuinfo);
	set_string(features, FEATURE_CPUDESC, &features->cpu_description,
		   feature_pair_find(&cpuinfo, "model name"));
	uint64_t midr = sysfs_first_midr();
	AUTO_FREE char *id = midr ? xasprintf("0x%016" PRIx64, midr) : x86_cpu_id(&cpuinfo);
	set_string(features, FEATURE_CPUID, &features->cpu_id, id);
}

static void collect_caps(struct features *features, const struct pmu *pmu, const char *name)
{
	AUTO_VEC string_vec names = {};
	pmu_list(pmu, "caps", &features->arena, &names);
	if (!names.len)
		return;
	bool is_cpu = !strcmp(name, "cpu");
	feature_pair_vec *caps =
		is_cpu ? &features->cpu_pmu_caps
		       : &vec_push(&features->pmu_caps, (struct pmu_caps){ name })->caps;
	features_set(features, is_cpu ? FEATURE_CPU_PMU_CAPS : FEATURE_PMU_CAPS);
	vec_for_each(cap, &names)
		vec_push(caps, (struct feature_pair){
				       *cap, pmu_read(pmu, "caps", *cap, &features->arena) ?: "" });
}

static void collect_pmus(struct features *features)
{
	AUTO_PMUS struct pmus pmus = {};
	pmus_load(&pmus);
	vec_for_each(pmu, &pmus) {
		const char *name = arena_strdup(&features->arena, pmu->name);
		vec_push(&features->pmus, (struct pmu_mapping){ pmu->type, name });
		features_set(features, FEATURE_PMU_MAPPINGS);
		collect_caps(features, pmu, name);
		if (pmus.cores < 2 || !pmu->core || !pmu->cpus)
			continue;
		vec_push(&features->hybrid_pmus,
			 (struct feature_pair){ name, arena_strdup(&features->arena, pmu->cpus) });
		features_set(features, FEATURE_HYBRID_TOPOLOGY);
	}
}

static void collect_clock(struct features *features, clockid_t clock)
{
	struct timespec resolution;
	if (clock_getres(clock, &resolution))
		return;
	features->clock_resolution_ns = nanoseconds_of(resolution);
	features->clock = (struct clock_data){ clock, clock_now(CLOCK_REALTIME), clock_now(clock) };
	features_set(features, FEATURE_CLOCKID);
	features_set(features, FEATURE_CLOCK_DATA);
}

static struct error *collect_tracing_data(struct features *features, const event_vec *events)
{
	AUTO_TEXT struct text data = {};
	TRY(put_tracing_section(&data, events));
	if (data.len) {
		features->tracing_data =
			cursor_over(arena_copy(&features->arena, data.at, data.len), data.len);
		features_set(features, FEATURE_TRACING_DATA);
	}
	return nullptr;
}

struct error *host_features_collect(const event_vec *events, struct features *features)
{
	collect_system(features);
	collect_cpu_model(features);
	topology_collect(features);
	collect_pmus(features);
	AUTO_FREE char *schedstat = file_read_string("/proc/schedstat");
	if (schedstat)
		schedstat_parse(schedstat, features);
	if (events->len && events->at[0]->attr.use_clockid)
		collect_clock(features, events->at[0]->attr.clockid);
	return collect_tracing_data(features, events);
}
