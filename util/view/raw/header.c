#include "util/view/raw/header.h"

#include <inttypes.h>
#include <time.h>

#include "util/base/parse.h"
#include "util/view/raw/attr_text.h"
#include "util/view/raw/values.h"

/* Every line goes through here, since any string in it may come from the file. */
PRINTF_LIKE(2) static void line(struct text *text, const char *format, ...)
{
	AUTO_TEXT struct text raw = {};
	va_list args;

	va_start(args, format);
	text_vprintf(&raw, format, args);
	va_end(args);
	text_puts(text, "# ");
	text_add_name(text, text_string(&raw));
	text_putc(text, '\n');
}

static void print_command_line(struct text *text, const struct features *f)
{
	AUTO_TEXT struct text words = {};
	vec_for_each(word, &f->command_line)
		text_printf(&words, "%s ", *word);
	line(text, "cmdline : %s", text_string(&words));
}

static void print_events(struct text *text, const struct recording *recording)
{
	vec_for_each(at, &recording->events) {
		const struct event *event = *at;
		AUTO_TEXT struct text details = {};
		vec_for_each(id, &event->ids)
			text_printf(&details, "%s %" PRIu64, id == event->ids.at ? ", id = {" : ",",
				    *id);
		text_puts(&details, event->ids.len ? " }" : "");
		text_add_attr(&details, event);
		line(text, "event : name = %s, %s", event->name, text_string(&details));
	}
}

static void print_groups(struct text *text, const struct recording *recording)
{
	vec_for_each(leader, &recording->events) {
		if ((*leader)->members < 2)
			continue;
		AUTO_TEXT struct text names = {};
		for (uint32_t i = 0; i < (*leader)->members; i++)
			text_printf(&names, "%s%s", i ? "," : "", leader[i]->name);
		line(text, "group: %s{%s}", (*leader)->group_name ?: "", text_string(&names));
	}
}

static void print_topology(struct text *text, const struct cpu_topology *topology)
{
	vec_for_each(cpus, &topology->sockets)
		line(text, "sibling sockets : %s", *cpus);
	vec_for_each(cpus, &topology->dies)
		line(text, "sibling dies    : %s", *cpus);
	vec_for_each(cpus, &topology->cores)
		line(text, "sibling threads : %s", *cpus);
	vec_for_each(cpu, &topology->cpus) {
		ptrdiff_t number = cpu - topology->cpus.at;
		if (topology->dies.len)
			line(text, "CPU %td: Core ID %d, Die ID %d, Socket ID %d", number,
			     cpu->core, cpu->die, cpu->socket);
		else
			line(text, "CPU %td: Core ID %d, Socket ID %d", number, cpu->core,
			     cpu->socket);
	}
	if (!topology->cpus.len)
		line(text, "Core ID and Socket ID information is not available");
}

static void print_numa(struct text *text, const struct features *f)
{
	vec_for_each(node, &f->numa_nodes) {
		line(text, "node%u meminfo  : total = %" PRIu64 " kB, free = %" PRIu64 " kB",
		     node->id, node->total_kb, node->free_kb);
		line(text, "node%u cpu list : %s", node->id, node->cpus);
	}
}

static void print_pmus(struct text *text, const struct features *f)
{
	AUTO_TEXT struct text list = {};
	vec_for_each(pmu, &f->pmus)
		text_printf(&list, "%s%s = %u", list.len ? ", " : "", pmu->name, pmu->type);
	line(text, "pmu mappings: %s", list.len ? text_string(&list) : "not available");
}

static void print_caches(struct text *text, const struct features *f)
{
	line(text, "CPU cache info:");
	vec_for_each(cache, &f->caches)
		line(text, " L%u %-15s %8s [%s]", cache->level, cache->type, cache->size,
		     cache->cpus);
}

static void print_sample_times(struct text *text, const struct features *f)
{
	AUTO_TEXT struct text first = {}, last = {};

	text_add_seconds(&first, f->first_sample_time, false);
	text_add_seconds(&last, f->last_sample_time, false);
	line(text, "time of first sample : %s", text_string(&first));
	line(text, "time of last sample : %s", text_string(&last));
	line(text, "sample duration : %10.3f ms",
	     (f->last_sample_time - f->first_sample_time) / 1e6);
}

static void print_memory_nodes(struct text *text, const struct features *f)
{
	line(text, "memory nodes (nr %zu, block size 0x%" PRIx64 "):", f->memory_nodes.len,
	     f->memory_block_size);
	vec_for_each(node, &f->memory_nodes) {
		AUTO_TEXT struct text blocks = {};
		uint64_t size = f->memory_block_size * node->blocks.len;
		const char *unit = "BKMG";
		for (; size >= 1024 && unit[1]; unit++)
			size /= 1024;
		text_add_ranges(&blocks, &node->blocks);
		line(text, " %3" PRIu64 " [%" PRIu64 "%c]: %s", node->id, size, *unit,
		     text_string(&blocks));
	}
}

static void print_memory_ranges(struct text *text, const struct features *f)
{
	line(text, "memory ranges (nr %zu):", f->memory_ranges.len);
	vec_for_each(range, &f->memory_ranges)
		line(text,
		     " [%#" PRIx64 "-%#" PRIx64
		     "], node = %d, local_region_id = %u, remote_region_id = %u",
		     range->base, range->base + range->length - 1, range->node, range->local_region,
		     range->remote_region);
}

static void print_bpf_programs(struct text *text, const struct features *f)
{
	vec_for_each(program, &f->bpf_programs)
		line(text,
		     "bpf_prog_info %u: bpf_prog_%016" PRIx64 "%s%s addr 0x%" PRIx64
		     " size %" PRIu64,
		     program->id, __builtin_bswap64(load_u64(program->tag)),
		     *program->name ? "_" : "", program->name, program->address, program->size);
	if (!f->bpf_programs.len)
		line(text, "bpf_prog_info empty");
}

static void print_btf(struct text *text, const struct features *f)
{
	vec_for_each(id, &f->btf_ids)
		line(text, "btf info of id %u", *id);
	if (!f->btf_ids.len)
		line(text, "btf info empty");
}

static void print_caps(struct text *text, const char *pmu, const feature_pair_vec *caps)
{
	AUTO_TEXT struct text list = {};
	vec_for_each(cap, caps)
		text_printf(&list, "%s%s=%s", list.len ? ", " : "", cap->key, cap->value);
	line(text, "%s pmu capabilities: %s", pmu, list.len ? text_string(&list) : "not available");
}

static void print_clock(struct text *text, const struct clock_data *clock)
{
	static const char *const names[] = {
		[CLOCK_REALTIME] = "realtime",
		[CLOCK_MONOTONIC] = "monotonic",
		[CLOCK_MONOTONIC_RAW] = "monotonic_raw",
		[CLOCK_BOOTTIME] = "boottime",
		[CLOCK_TAI] = "tai",
	};
	const char *name = (clock->clockid < ARRAY_LEN(names) ? names[clock->clockid] : nullptr)
				   ?: "(not found)";
	AUTO_TEXT struct text times = {};

	text_add_wall_time(&times, clock->wall_ns, false);
	text_puts(&times, " = ");
	text_add_seconds(&times, clock->wall_ns, false);
	text_puts(&times, " (TOD) = ");
	text_add_seconds(&times, clock->clock_ns, true);
	line(text, "clockid: %s (%u)", name, clock->clockid);
	line(text, "reference time: %s (%s)", text_string(&times), name);
}

static void print_domains(struct text *text, const struct domain_info *info)
{
	text_printf(text, "# schedstat version\t: %u\n# Maximum sched domains\t: %u\n",
		    info->version, info->max_domains);
	vec_for_each(cpu, &info->cpus) {
		text_printf(text, "# cpu\t\t: %u\n# nr_domains\t: %zu\n", cpu->cpu,
			    cpu->domains.len);
		vec_for_each(domain, &cpu->domains) {
			text_printf(text, "# Domain\t\t: %u\n", domain->number);
			if (domain->name)
				line(text, "Domain name      : %s", domain->name);
			line(text, "Domain cpu map   : %s", domain->mask);
			line(text, "Domain cpu list  : %s", domain->cpus);
		}
	}
}

static void print_build_ids(struct text *text, const struct features *f)
{
	vec_for_each(named, &f->build_ids) {
		AUTO_TEXT struct text id = {};
		text_add_hex_bytes(&id, named->id.bytes, named->id.size, "");
		line(text, "build id : %s %s", text_string(&id), named->path);
	}
}

static void print_pairs(struct text *text, const char *prefix, const feature_pair_vec *pairs,
			const char *suffix)
{
	vec_for_each(pair, pairs)
		line(text, "%s%s%s : %s", prefix, pair->key, suffix, pair->value);
}

static void print_machine_feature(struct text *text, const struct features *f, enum feature feature)
{
	switch (feature) {
	case FEATURE_HOSTNAME:
		return line(text, "hostname : %s", f->hostname);
	case FEATURE_OSRELEASE:
		return line(text, "os release : %s", f->os_release);
	case FEATURE_ARCH:
		return line(text, "arch : %s", f->machine);
	case FEATURE_NRCPUS:
		line(text, "nrcpus online : %u", f->cpus_online);
		return line(text, "nrcpus avail : %u", f->cpus_available);
	case FEATURE_CPUDESC:
		return line(text, "cpudesc : %s", f->cpu_description);
	case FEATURE_CPUID:
		return line(text, "cpuid : %s", f->cpu_id);
	case FEATURE_TOTAL_MEM:
		return line(text, "total memory : %" PRIu64 " kB", f->total_memory_kb);
	case FEATURE_CPU_TOPOLOGY:
		return print_topology(text, &f->topology);
	case FEATURE_NUMA_TOPOLOGY:
		return print_numa(text, f);
	case FEATURE_PMU_MAPPINGS:
		return print_pmus(text, f);
	case FEATURE_CACHE:
		return print_caches(text, f);
	case FEATURE_MEM_TOPOLOGY:
		return print_memory_nodes(text, f);
	case FEATURE_CPU_PMU_CAPS:
		return print_caps(text, "cpu", &f->cpu_pmu_caps);
	case FEATURE_HYBRID_TOPOLOGY:
		line(text, "hybrid cpu system:");
		return print_pairs(text, "", &f->hybrid_pmus, " cpu list");
	case FEATURE_PMU_CAPS:
		vec_for_each(pmu, &f->pmu_caps)
			print_caps(text, pmu->pmu, &pmu->caps);
		return;
	case FEATURE_CPU_DOMAIN_INFO:
		return print_domains(text, &f->domains);
	case FEATURE_E_MACHINE:
		line(text, "e_machine : %u", f->elf_machine);
		return line(text, "  e_flags : %u", f->elf_flags);
	case FEATURE_CLN_SIZE:
		return line(text, "cacheline size: %u", f->cacheline_size);
	case FEATURE_MEMORY_RANGES:
		return print_memory_ranges(text, f);
	case FEATURE_BOOT_ID:
		return line(text, "boot id : %s", f->boot_id);
	default:
		if (feature_name(feature))
			return line(text, "contains %s", feature_name(feature));
		return line(text, "contains unknown feature %u", feature);
	}
}

static void print_feature(struct text *text, const struct recording *recording,
			  enum feature feature)
{
	const struct features *f = &recording->features;

	switch (feature) {
	case FEATURE_TRACING_DATA:
		return line(text, "contains tracepoint formats");
	case FEATURE_BUILD_ID:
		return print_build_ids(text, f);
	case FEATURE_VERSION:
		return line(text, "perf version : %s", f->version);
	case FEATURE_CMDLINE:
		return print_command_line(text, f);
	case FEATURE_EVENT_DESC:
		return print_events(text, recording);
	case FEATURE_BRANCH_STACK:
		return line(text, "contains samples with branch stack");
	case FEATURE_GROUP_DESC:
		return print_groups(text, recording);
	case FEATURE_AUXTRACE:
		return line(text, "contains AUX area data (e.g. instruction trace)");
	case FEATURE_STAT:
		return line(text, "contains stat data");
	case FEATURE_SAMPLE_TIME:
		return print_sample_times(text, f);
	case FEATURE_CLOCKID:
		return line(text, "clockid frequency: %" PRIu64 " MHz",
			    f->clock_resolution_ns ? 1000 / f->clock_resolution_ns : 0);
	case FEATURE_DIR_FORMAT:
		return line(text, "directory data version : %" PRIu64, f->directory_version);
	case FEATURE_BPF_PROG_INFO:
		return print_bpf_programs(text, f);
	case FEATURE_BPF_BTF:
		return print_btf(text, f);
	case FEATURE_COMPRESSED:
		return line(text, "compressed : %s, level = %u, ratio = %u",
			    f->compression.type == FEATURE_COMPRESSION_ZSTD ? "Zstd" : "Unknown",
			    f->compression.level, f->compression.ratio);
	case FEATURE_CLOCK_DATA:
		return print_clock(text, &f->clock);
	case FEATURE_SIMPLEPERF_META_INFO:
		return print_pairs(text, "simpleperf ", &f->simpleperf_info, "");
	case FEATURE_PERCH:
		return print_pairs(text, "perch ", &f->notes, "");
	default:
		return print_machine_feature(text, f, feature);
	}
}

static bool is_long(enum feature feature)
{
	return feature == FEATURE_BUILD_ID || feature == FEATURE_CPU_TOPOLOGY ||
	       feature == FEATURE_NUMA_TOPOLOGY || feature == FEATURE_CACHE ||
	       feature == FEATURE_MEM_TOPOLOGY || feature == FEATURE_HYBRID_TOPOLOGY ||
	       feature == FEATURE_CPU_DOMAIN_INFO || feature == FEATURE_MEMORY_RANGES;
}

static void print_storage(struct text *text, const struct recording_header *header)
{
	text_puts(text, "# captured on    : ");
	text_add_date(text, header->modified, false);
	text_putc(text, '\n');
	line(text, "header version : %u", header->version);
	line(text, "data offset    : %" PRIu64, header->data_offset);
	line(text, "data size      : %" PRIu64, header->data_size);
	line(text, "feat offset    : %" PRIu64, header->data_offset + header->data_size);
	if (header->swapped)
		line(text, "byte order     : big-endian");
}

void header_print(struct text *text, const struct recording *recording, bool extended)
{
	const struct features *f = &recording->features;
	AUTO_TEXT struct text missing = {};

	line(text, "========");
	print_storage(text, &recording->header);
	for (unsigned int feature = 1; feature < FEATURE_BITS; feature++) {
		bool present = features_has(f, feature);
		if (feature_bit(f->malformed, feature))
			line(text, "%s is malformed, and was skipped",
			     feature_name(feature) ?: "an unknown feature");
		else if (present && is_long(feature) && !extended)
			line(text, "%s info available, use -I to display", feature_name(feature));
		else if (present || feature == FEATURE_EVENT_DESC)
			print_feature(text, recording, feature);
		else if (feature <= FEATURE_CLN_SIZE)
			text_printf(&missing, "%s ", feature_name(feature));
	}
	if (!recording->header.piped)
		line(text, "missing features: %s", text_string(&missing));
	line(text, "========");
	text_puts(text, "#\n");
}
