#include "util/data/write/sections.h"

#include <limits.h>

#include "util/data/record_build.h"

enum {
	STRING_ALIGNMENT = 64,
	MISC_BUILD_ID_SIZE = 1 << 15,
};

uint32_t attrs_smallest_size(const event_vec *events)
{
	static const uint32_t sizes[] = { 64, 72, 80, 96, 104, 112, 120, 128, 136, 144 };
	size_t used = 0;
	vec_for_each(event, events) {
		const uint8_t *bytes = (const uint8_t *)&(*event)->attr;
		for (size_t i = used; i < sizeof((*event)->attr); i++)
			if (bytes[i])
				used = i + 1;
	}
	for (size_t i = 0; i < ARRAY_LEN(sizes); i++)
		if (used <= sizes[i])
			return sizes[i];
	return sizeof(struct perf_event_attr);
}

void put_attr(struct text *out, const struct event *event, uint32_t size)
{
	struct perf_event_attr attr = event->attr;
	attr.size = size;
	text_add(out, &attr, size);
}

static void put_padded(struct text *out, const char *string, size_t length)
{
	size_t start = out->len;
	text_add(out, string, length);
	text_putc(out, 0);
	put_padding(out, start, STRING_ALIGNMENT);
}

static void put_string(struct text *out, const char *string)
{
	size_t length = string ? strlen(string) : 0;
	put_u32(out, roundup(length + 1, STRING_ALIGNMENT));
	put_padded(out, string ?: "", length);
}

static void put_strings(struct text *out, const string_vec *strings)
{
	put_u32(out, strings->len);
	vec_for_each(string, strings)
		put_string(out, *string);
}

static void put_pairs(struct text *out, const feature_pair_vec *pairs)
{
	put_u32(out, pairs->len);
	vec_for_each(pair, pairs) {
		put_string(out, pair->key);
		put_string(out, pair->value);
	}
}

void put_build_id(struct text *out, uint32_t type, const struct named_build_id *named)
{
	uint16_t mode = named->kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	size_t start = record_begin(out, type, mode | MISC_BUILD_ID_SIZE);
	put_u32(out, UINT32_MAX); /* the host, not a guest */
	text_add(out, named->id.bytes, sizeof(named->id.bytes));
	text_add(out, (const uint8_t[4]){ named->id.size }, 4);
	put_padded(out, named->path, strnlen(named->path, PATH_MAX - 1));
	if (type)
		put_padding(out, start, 8);
	record_end_unpadded(out, start);
}

static void put_event_descriptions(struct text *out, const event_vec *events)
{
	uint32_t attr_size = attrs_smallest_size(events);
	put_u32(out, events->len);
	put_u32(out, attr_size);
	vec_for_each(event, events) {
		put_attr(out, *event, attr_size);
		put_u32(out, (*event)->ids.len);
		put_string(out, (*event)->name);
		text_add(out, (*event)->ids.at, (*event)->ids.len * sizeof(uint64_t));
	}
}

static bool leads_group(const event_vec *events, size_t index)
{
	return events->at[index]->leader == index && events->at[index]->members > 1;
}

static bool put_groups(struct text *out, const event_vec *events)
{
	uint32_t groups = 0;
	for (size_t i = 0; i < events->len; i++)
		groups += leads_group(events, i);
	if (!groups)
		return false;
	put_u32(out, groups);
	for (size_t i = 0; i < events->len; i++) {
		if (!leads_group(events, i))
			continue;
		put_string(out, events->at[i]->group_name ?: "{anon_group}");
		put_u32(out, i);
		put_u32(out, events->at[i]->members);
	}
	return true;
}

static bool any_branch_stack(const event_vec *events)
{
	vec_for_each(event, events)
		if ((*event)->attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
			return true;
	return false;
}

static void put_topology(struct text *out, const struct cpu_topology *topology)
{
	put_strings(out, &topology->sockets);
	put_strings(out, &topology->cores);
	vec_for_each(cpu, &topology->cpus) {
		put_u32(out, cpu->core);
		put_u32(out, cpu->socket);
	}
	if (!topology->dies.len)
		return;
	put_strings(out, &topology->dies);
	vec_for_each(cpu, &topology->cpus)
		put_u32(out, cpu->die);
}

static void put_numa_nodes(struct text *out, const struct features *features)
{
	put_u32(out, features->numa_nodes.len);
	vec_for_each(node, &features->numa_nodes) {
		put_u32(out, node->id);
		put_u64(out, node->total_kb);
		put_u64(out, node->free_kb);
		put_string(out, node->cpus);
	}
}

static void put_pmus(struct text *out, const struct features *features)
{
	put_u32(out, features->pmus.len);
	vec_for_each(pmu, &features->pmus) {
		put_u32(out, pmu->type);
		put_string(out, pmu->name);
	}
}

static void put_pmu_caps(struct text *out, const struct features *features)
{
	put_u32(out, features->pmu_caps.len);
	vec_for_each(pmu, &features->pmu_caps) {
		put_pairs(out, &pmu->caps);
		put_string(out, pmu->pmu);
	}
}

static void put_caches(struct text *out, const struct features *features)
{
	put_u32(out, 1);
	put_u32(out, features->caches.len);
	vec_for_each(cache, &features->caches) {
		put_u32(out, cache->level);
		put_u32(out, cache->line_size);
		put_u32(out, cache->sets);
		put_u32(out, cache->ways);
		put_string(out, cache->type);
		put_string(out, cache->size);
		put_string(out, cache->cpus);
	}
}

static void put_memory_nodes(struct text *out, const struct features *features)
{
	put_u64(out, 1);
	put_u64(out, features->memory_block_size);
	put_u64(out, features->memory_nodes.len);
	vec_for_each(node, &features->memory_nodes) {
		uint64_t bits = node->blocks.len ? *vec_last(&node->blocks) + 1ULL : 0;
		AUTO_VEC u64_vec bitmap = {};
		vec_resize(&bitmap, howmany(bits, 64));
		vec_for_each(block, &node->blocks)
			bitmap.at[*block / 64] |= 1ULL << *block % 64;
		put_u64(out, node->id);
		put_u64(out, bits);
		put_u64(out, bits);
		text_add(out, bitmap.at, bitmap.len * sizeof(uint64_t));
	}
}

static void put_domains(struct text *out, const struct domain_info *info)
{
	put_u32(out, info->version);
	put_u32(out, info->max_domains);
	if (info->counted)
		put_u32(out, info->cpus.len);
	vec_for_each(cpu, &info->cpus) {
		put_u32(out, cpu->cpu);
		put_u32(out, cpu->domains.len);
		vec_for_each(domain, &cpu->domains) {
			put_u32(out, domain->number);
			if (info->version >= FEATURE_DOMAIN_NAMES_SINCE)
				put_string(out, domain->name);
			put_string(out, domain->mask);
			put_string(out, domain->cpus);
		}
	}
}

static void put_clock_data(struct text *out, const struct clock_data *clock)
{
	put_u32(out, 1);
	put_u32(out, clock->clockid);
	put_u64(out, clock->wall_ns);
	put_u64(out, clock->clock_ns);
}

static const char *string_of(const struct features *features, enum feature feature)
{
	switch (feature) {
	case FEATURE_HOSTNAME:
		return features->hostname;
	case FEATURE_OSRELEASE:
		return features->os_release;
	case FEATURE_VERSION:
		return features->version;
	case FEATURE_ARCH:
		return features->machine;
	case FEATURE_CPUDESC:
		return features->cpu_description;
	case FEATURE_CPUID:
		return features->cpu_id;
	default:
		return nullptr;
	}
}

static bool put_stored_section(struct text *out, enum feature feature,
			       const struct features *features)
{
	switch (feature) {
	case FEATURE_TRACING_DATA:
		text_add(out, features->tracing_data.at, features->tracing_data.left);
		return true;
	case FEATURE_BUILD_ID:
		vec_for_each(named, &features->build_ids)
			put_build_id(out, 0, named);
		return true;
	case FEATURE_NRCPUS:
		put_u32(out, features->cpus_available);
		put_u32(out, features->cpus_online);
		return true;
	case FEATURE_TOTAL_MEM:
		put_u64(out, features->total_memory_kb);
		return true;
	case FEATURE_CMDLINE:
		put_strings(out, &features->command_line);
		return true;
	case FEATURE_CPU_TOPOLOGY:
		put_topology(out, &features->topology);
		return true;
	case FEATURE_NUMA_TOPOLOGY:
		put_numa_nodes(out, features);
		return true;
	case FEATURE_PMU_MAPPINGS:
		put_pmus(out, features);
		return true;
	case FEATURE_AUXTRACE:
		put_u64(out, features->traces.len);
		text_add(out, features->traces.at,
			 features->traces.len * sizeof(struct trace_location));
		return true;
	case FEATURE_CACHE:
		put_caches(out, features);
		return true;
	case FEATURE_SAMPLE_TIME:
		put_u64(out, features->first_sample_time);
		put_u64(out, features->last_sample_time);
		return true;
	case FEATURE_MEM_TOPOLOGY:
		put_memory_nodes(out, features);
		return true;
	case FEATURE_CLOCKID:
		put_u64(out, features->clock_resolution_ns);
		return true;
	case FEATURE_COMPRESSED:
		text_add(out, &features->compression, sizeof(features->compression));
		return true;
	case FEATURE_CPU_PMU_CAPS:
		put_pairs(out, &features->cpu_pmu_caps);
		return true;
	case FEATURE_CLOCK_DATA:
		put_clock_data(out, &features->clock);
		return true;
	case FEATURE_HYBRID_TOPOLOGY:
		put_pairs(out, &features->hybrid_pmus);
		return true;
	case FEATURE_PMU_CAPS:
		put_pmu_caps(out, features);
		return true;
	case FEATURE_CPU_DOMAIN_INFO:
		put_domains(out, &features->domains);
		return true;
	case FEATURE_E_MACHINE:
		put_u32(out, features->elf_machine);
		put_u32(out, features->elf_flags);
		return true;
	case FEATURE_CLN_SIZE:
		put_u32(out, features->cacheline_size);
		return true;
	case FEATURE_PERCH:
		put_u32(out, FEATURE_PERCH_VERSION);
		put_pairs(out, &features->notes);
		return true;
	default:
		if (!string_of(features, feature))
			return false;
		put_string(out, string_of(features, feature));
		return true;
	}
}

bool put_section(struct text *out, enum feature feature, const struct features *features,
		 const event_vec *events)
{
	switch (feature) {
	case FEATURE_EVENT_DESC:
		if (events)
			put_event_descriptions(out, events);
		return events;
	case FEATURE_GROUP_DESC:
		return events && put_groups(out, events);
	case FEATURE_BRANCH_STACK:
		return events && any_branch_stack(events);
	default:
		return features_has(features, feature) &&
		       put_stored_section(out, feature, features);
	}
}
