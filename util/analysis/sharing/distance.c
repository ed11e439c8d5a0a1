/* How far a contended line has to travel, by the recording's topology. */
#include "util/analysis/sharing/naming.h"

#include "util/base/parse.h"

/* How many of `cpus` are in a list such as "0-3,8". `size` gets the length of the list. */
static size_t count_in(const char *list, const u32_vec *cpus, size_t *size)
{
	AUTO_VEC u32_vec listed = {};
	AUTO(error_drop) struct error *error = parse_ranges(list ?: "", &listed);
	size_t count = 0;
	vec_for_each(cpu, cpus)
		count += !error && ranges_contain(&listed, *cpu);
	*size = listed.len;
	return count;
}

static bool holds_all(const char *list, const u32_vec *cpus)
{
	size_t size;
	return count_in(list, cpus, &size) == cpus->len;
}

static const char *nearest_domain(const struct features *features, const u32_vec *cpus)
{
	const char *name = nullptr;
	size_t least = SIZE_MAX, size;
	vec_for_each(entry, &features->domains.cpus) {
		if (entry->cpu != cpus->at[0])
			continue;
		vec_for_each(domain, &entry->domains) {
			if (count_in(domain->cpus, cpus, &size) == cpus->len && size < least) {
				least = size;
				name = domain->name;
			}
		}
	}
	return name;
}

void measure_distance(const struct features *features, struct sharing_finding *finding)
{
	struct sharing_distance *distance = &finding->distance;
	const u32_vec *cpus = &distance->cpus;
	vec_for_each(access, &finding->accesses)
		vec_for_each(cpu, &access->cpus)
			sorted_insert(&distance->cpus, *cpu);
	if (!cpus->len)
		return;
	vec_for_each(core, &features->topology.cores)
		distance->one_core |= holds_all(*core, cpus);
	distance->caches_known = features->caches.len;
	vec_for_each(cache, &features->caches)
		if (strcmp(cache->type ?: "", "Instruction") != 0 && holds_all(cache->cpus, cpus) &&
		    (!distance->cache || cache->level < distance->cache->level))
			distance->cache = cache;
	distance->domain = nearest_domain(features, cpus);
	size_t size;
	vec_for_each(node, &features->numa_nodes)
		if (count_in(node->cpus, cpus, &size))
			sorted_insert(&distance->nodes, node->id);
}
