#include "util/capture/host/topology.h"

#include "util/base/file.h"
#include "util/base/parse.h"
#include "util/capture/host/sysfs.h"

enum {
	USUAL_LINE_SIZE = 64,
	MOST_CACHES = 16, /* for one CPU */
};

/*
 * Files are read for one CPU of each core, socket or cache, and then hold for all that share it:
 * on a large machine that saves thousands of reads.
 */
struct survey {
	struct features *features;
	char *cpus_directory;
	const char *online_list;
	u32_vec online;
};

static void survey_release(struct survey *survey)
{
	free(survey->cpus_directory);
	vec_release(&survey->online);
}

static void count_cpus(struct survey *survey)
{
	struct features *features = survey->features;
	AUTO_FREE char *online = sysfs_online_cpus();
	survey->online_list = arena_strdup(&features->arena, online);
	sysfs_ranges(survey->online_list, &survey->online);
	AUTO_VEC u32_vec present = {};
	sysfs_ranges(sysfs_string(survey->cpus_directory, "present", &features->arena), &present);
	features->cpus_online = survey->online.len;
	features->cpus_available = MAX(present.len ? *vec_last(&present) + 1 : 0,
				       survey->online.len ? *vec_last(&survey->online) + 1 : 0);
	features_set(features, FEATURE_NRCPUS);
}

/* Gives `value` to each CPU of the list. `values` has one for each available CPU. */
static void mark_cpus(u64_vec *values, const char *list, uint64_t value)
{
	AUTO_VEC u32_vec cpus = {};
	sysfs_ranges(list, &cpus);
	vec_for_each(cpu, &cpus)
		if (*cpu < values->len)
			values->at[*cpu] = value;
}

/* Finds the sockets, dies or cores. `ids` gets each CPU's id plus two, or 0 if it has none. */
static void find_units(struct survey *survey, const char *list_file, const char *id_file,
		       string_vec *lists, u64_vec *ids)
{
	vec_resize(ids, survey->features->cpus_available);
	vec_for_each(cpu, &survey->online) {
		if (ids->at[*cpu])
			continue;
		AUTO_FREE char *directory =
			xasprintf("%s/cpu%u/topology", survey->cpus_directory, *cpu);
		const char *list = sysfs_string(directory, list_file, &survey->features->arena);
		if (!list)
			continue;
		vec_push(lists, list);
		mark_cpus(ids, list, sysfs_number(directory, id_file) + 2);
	}
}

static int32_t unit_id(const u64_vec *ids, size_t cpu)
{
	return ids->at[cpu] ? (int32_t)(ids->at[cpu] - 2) : -1;
}

static void collect_places(struct survey *survey)
{
	struct cpu_topology *topology = &survey->features->topology;
	AUTO_VEC u64_vec sockets = {};
	AUTO_VEC u64_vec dies = {};
	AUTO_VEC u64_vec cores = {};
	find_units(survey, "core_siblings_list", "physical_package_id", &topology->sockets,
		   &sockets);
	find_units(survey, "die_cpus_list", "die_id", &topology->dies, &dies);
	find_units(survey, "thread_siblings_list", "core_id", &topology->cores, &cores);
	for (size_t cpu = 0; cpu < cores.len; cpu++)
		vec_push(&topology->cpus,
			 (struct cpu_place){ unit_id(&cores, cpu), unit_id(&sockets, cpu),
					     unit_id(&dies, cpu) });
	if (topology->sockets.len && topology->cores.len)
		features_set(survey->features, FEATURE_CPU_TOPOLOGY);
}

static uint32_t number_or_zero(const char *directory, const char *name)
{
	int64_t number = sysfs_number(directory, name);
	return MAX(number, 0);
}

/* Adds each CPU's cache with this index. False if none has one. */
static bool collect_cache_index(struct survey *survey, unsigned int index)
{
	struct features *features = survey->features;
	size_t before = features->caches.len;
	AUTO_VEC u64_vec seen = {};
	vec_resize(&seen, features->cpus_available);
	vec_for_each(cpu, &survey->online) {
		if (seen.at[*cpu])
			continue;
		AUTO_FREE char *directory =
			xasprintf("%s/cpu%u/cache/index%u", survey->cpus_directory, *cpu, index);
		const char *cpus = sysfs_string(directory, "shared_cpu_list", &features->arena);
		if (!cpus)
			continue;
		mark_cpus(&seen, cpus, true);
		vec_push(&features->caches,
			 (struct cpu_cache){
				 .level = number_or_zero(directory, "level"),
				 .line_size = number_or_zero(directory, "coherency_line_size"),
				 .sets = number_or_zero(directory, "number_of_sets"),
				 .ways = number_or_zero(directory, "ways_of_associativity"),
				 .type = sysfs_string(directory, "type", &features->arena) ?: "",
				 .size = sysfs_string(directory, "size", &features->arena) ?: "",
				 .cpus = cpus });
	}
	return features->caches.len > before;
}

static void collect_caches(struct survey *survey)
{
	struct features *features = survey->features;
	for (unsigned int index = 0; index < MOST_CACHES && collect_cache_index(survey, index);
	     index++)
		features_set(features, FEATURE_CACHE);
	long size = sysconf(_SC_LEVEL1_DCACHE_LINESIZE);
	if (size <= 0 && features->caches.len)
		size = features->caches.at[0].line_size;
	features->cacheline_size = size > 0 ? size : USUAL_LINE_SIZE;
	features_set(features, FEATURE_CLN_SIZE);
}

static uint64_t kilobytes_of(const char *meminfo, const char *label)
{
	const char *found = meminfo ? strstr(meminfo, label) : nullptr;
	return found ? strtoull(found + strlen(label), nullptr, 10) : 0;
}

static void collect_memory_blocks(struct features *features, const char *directory, uint32_t id)
{
	AUTO(arena_release) struct arena arena = {};
	AUTO_VEC string_vec names = {};
	sysfs_list(directory, &arena, &names);
	struct memory_node node = { .id = id };
	vec_for_each(name, &names) {
		uint64_t block;
		if (starts_with(*name, "memory") && parse_u64(*name + strlen("memory"), &block) &&
		    block <= UINT32_MAX)
			vec_push(&node.blocks, block);
	}
	vec_push(&features->memory_nodes, node);
	features_set(features, FEATURE_MEM_TOPOLOGY);
}

static void collect_nodes(struct survey *survey)
{
	struct features *features = survey->features;
	AUTO_FREE char *block_size =
		file_read_string("%s/devices/system/memory/block_size_bytes", sysfs_root());
	features->memory_block_size = block_size ? strtoull(block_size, nullptr, 16) : 0;
	AUTO_FREE char *online = file_read_string("%s/devices/system/node/online", sysfs_root());
	AUTO_VEC u32_vec nodes = {};
	sysfs_ranges(online, &nodes);
	vec_for_each(id, &nodes) {
		AUTO_FREE char *directory =
			xasprintf("%s/devices/system/node/node%u", sysfs_root(), *id);
		AUTO_FREE char *meminfo = file_read_string("%s/meminfo", directory);
		const char *cpus = sysfs_string(directory, "cpulist", &features->arena);
		vec_push(&features->numa_nodes,
			 (struct numa_node){ *id, kilobytes_of(meminfo, "MemTotal:"),
					     kilobytes_of(meminfo, "MemFree:"), cpus ?: "" });
		if (features->memory_block_size)
			collect_memory_blocks(features, directory, *id);
	}
	/* A kernel without NUMA has one node in effect, and perf c2c needs to be told so. */
	if (!nodes.len)
		vec_push(&features->numa_nodes,
			 (struct numa_node){ .total_kb = features->total_memory_kb,
					     .cpus = survey->online_list });
	features_set(features, FEATURE_NUMA_TOPOLOGY);
}

void topology_collect(struct features *features)
{
	AUTO(survey_release)
	struct survey survey = { features, xasprintf("%s/devices/system/cpu", sysfs_root()) };
	count_cpus(&survey);
	collect_places(&survey);
	collect_caches(&survey);
	collect_nodes(&survey);
}
