#include "util/data/features.h"

void features_release(struct features *features)
{
	vec_for_each(node, &features->memory_nodes)
		vec_release(&node->blocks);
	vec_for_each(pmu, &features->pmu_caps)
		vec_release(&pmu->caps);
	vec_for_each(cpu, &features->domains.cpus)
		vec_release(&cpu->domains);
	vec_release(&features->command_line);
	vec_release(&features->build_ids);
	vec_release(&features->topology.sockets);
	vec_release(&features->topology.dies);
	vec_release(&features->topology.cores);
	vec_release(&features->topology.cpus);
	vec_release(&features->numa_nodes);
	vec_release(&features->caches);
	vec_release(&features->memory_nodes);
	vec_release(&features->memory_ranges);
	vec_release(&features->pmus);
	vec_release(&features->cpu_pmu_caps);
	vec_release(&features->pmu_caps);
	vec_release(&features->hybrid_pmus);
	vec_release(&features->domains.cpus);
	vec_release(&features->traces);
	vec_release(&features->bpf_programs);
	vec_release(&features->btf_ids);
	vec_release(&features->simpleperf_info);
	vec_release(&features->notes);
	arena_release(&features->arena);
	*features = (struct features){};
}

const char *feature_name(unsigned int feature)
{
#define NAME(name) [FEATURE_##name] = #name
	static const char *const names[FEATURE_BITS] = {
		NAME(TRACING_DATA),
		NAME(BUILD_ID),
		NAME(HOSTNAME),
		NAME(OSRELEASE),
		NAME(VERSION),
		NAME(ARCH),
		NAME(NRCPUS),
		NAME(CPUDESC),
		NAME(CPUID),
		NAME(TOTAL_MEM),
		NAME(CMDLINE),
		NAME(EVENT_DESC),
		NAME(CPU_TOPOLOGY),
		NAME(NUMA_TOPOLOGY),
		NAME(BRANCH_STACK),
		NAME(PMU_MAPPINGS),
		NAME(GROUP_DESC),
		NAME(AUXTRACE),
		NAME(STAT),
		NAME(CACHE),
		NAME(SAMPLE_TIME),
		NAME(MEM_TOPOLOGY),
		NAME(CLOCKID),
		NAME(DIR_FORMAT),
		NAME(BPF_PROG_INFO),
		NAME(BPF_BTF),
		NAME(COMPRESSED),
		NAME(CPU_PMU_CAPS),
		NAME(CLOCK_DATA),
		NAME(HYBRID_TOPOLOGY),
		NAME(PMU_CAPS),
		NAME(CPU_DOMAIN_INFO),
		NAME(E_MACHINE),
		NAME(CLN_SIZE),
		NAME(MEMORY_RANGES),
		NAME(BOOT_ID),
		NAME(SIMPLEPERF_FILE),
		NAME(SIMPLEPERF_META_INFO),
		NAME(SIMPLEPERF_DEBUG_UNWIND),
		NAME(SIMPLEPERF_DEBUG_UNWIND_FILE),
		NAME(SIMPLEPERF_FILE2),
		NAME(PERCH),
	};
#undef NAME
	return feature < FEATURE_BITS ? names[feature] : nullptr;
}

const char *feature_pair_find(const feature_pair_vec *pairs, const char *key)
{
	vec_for_each(pair, pairs)
		if (!strcmp(pair->key, key))
			return pair->value;
	return nullptr;
}

const char *features_pmu_name(const struct features *features, uint32_t type)
{
	vec_for_each(pmu, &features->pmus)
		if (pmu->type == type)
			return pmu->name;
	return nullptr;
}
