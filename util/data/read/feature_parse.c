/*
 * Parses the header features. Lists grow an entry at a time and stop where the section does, so no
 * count from the file decides an allocation.
 */
#include "util/data/read/reader.h"

#define REPEAT(count, c) for (uint64_t left_ = (count); left_ && !(c)->overrun; left_--)

/* Text that takes the rest of a cursor, with or without a NUL. */
static const char *copy_text(struct features *f, struct cursor text)
{
	if (!text.left)
		return "";
	return arena_strndup(&f->arena, (const char *)text.at,
			     strnlen((const char *)text.at, text.left));
}

static const char *take_string(struct features *f, struct cursor *c)
{
	struct cursor text = cursor_split(c, cursor_u32(c));
	return c->overrun ? nullptr : copy_text(f, text);
}

/* Appends an entry unless the section ended inside it. */
#define KEEP(c, vec, entry) ((c)->overrun ? (void)0 : (void)vec_push(vec, entry))

static void take_strings(struct features *f, struct cursor *c, string_vec *strings)
{
	REPEAT(cursor_u32(c), c)
	{
		const char *string = take_string(f, c);
		KEEP(c, strings, string);
	}
}

static void take_pairs(struct features *f, struct cursor *c, feature_pair_vec *pairs)
{
	REPEAT(cursor_u32(c), c)
	{
		struct feature_pair pair;
		pair.key = take_string(f, c);
		pair.value = take_string(f, c);
		KEEP(c, pairs, pair);
	}
}

bool build_id_parse(struct features *f, uint16_t misc, struct cursor body)
{
	enum {
		MISC_HAS_SIZE = 1 << 15
	};
	unsigned int mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct named_build_id entry = {
		.kernel = mode == PERF_RECORD_MISC_KERNEL || mode == PERF_RECORD_MISC_GUEST_KERNEL,
		.guest = mode == PERF_RECORD_MISC_GUEST_KERNEL ||
			 mode == PERF_RECORD_MISC_GUEST_USER,
	};

	cursor_u32(&body); /* the machine's pid */
	const uint8_t *id = cursor_take(&body, 1, 24);
	if (!id)
		return false;
	entry.id.size = misc & MISC_HAS_SIZE ? MIN(id[20], 20) : 20;
	memcpy(entry.id.bytes, id, entry.id.size);
	entry.path = copy_text(f, body);
	f->has_digests |= !strncmp(entry.path, DIGEST_PREFIX, strlen(DIGEST_PREFIX));
	vec_push(&f->build_ids, entry);
	return true;
}

static void parse_build_ids(struct features *f, struct cursor *c)
{
	while (c->left && !c->overrun) {
		cursor_u32(c);
		uint16_t misc = cursor_u16(c);
		size_t size = cursor_u16(c);
		c->overrun |= !build_id_parse(f, misc, cursor_split(c, size - 8));
	}
}

static void parse_event_names(struct recording *recording, struct cursor *c)
{
	const event_vec *events = &recording->reader->settled.events;
	uint32_t count = cursor_u32(c), attr_size = cursor_u32(c);

	for (uint32_t i = 0; i < count && !c->overrun; i++) {
		cursor_take(c, 1, attr_size);
		uint32_t id_count = cursor_u32(c);
		const char *name = take_string(&recording->features, c);
		struct cursor ids = cursor_split(c, id_count * 8ULL);
		if (c->overrun || !*name)
			continue;
		/* Events of a pipe need not come in the same order here. */
		const struct event *event =
			id_count ? recording_event_by_id(recording, cursor_u64(&ids)) : nullptr;
		if (count == events->len && (!event || !event->ids.len))
			event = events->at[i];
		if (event && (events->len > 1 || !i))
			event_rename(recording->events.at[event->index], xstrdup(name));
	}
}

static void parse_groups(struct recording *recording, struct cursor *c)
{
	uint64_t first_free = 0;

	REPEAT(cursor_u32(c), c)
	{
		const char *name = take_string(&recording->features, c);
		uint64_t leader = cursor_u32(c), members = cursor_u32(c);
		c->overrun |=
			!members || leader < first_free || leader + members > recording->events.len;
		if (!c->overrun)
			events_form_group(&recording->events, leader, members,
					  strcmp(name, "{anon_group}") ? name : nullptr);
		first_free = leader + members;
	}
}

/* It has grown twice, at its end. A pipe's padding can follow, so go by what would fit. */
static void parse_topology(struct features *f, struct cursor *c)
{
	struct cpu_topology *topology = &f->topology;
	uint64_t cpus = f->cpus_available;

	take_strings(f, c, &topology->sockets);
	take_strings(f, c, &topology->cores);
	if (!cpus || c->left < cpus * 8)
		return;
	REPEAT(cpus, c)
	{
		struct cpu_place place = { .die = -1 };
		place.core = cursor_u32(c);
		place.socket = cursor_u32(c);
		vec_push(&topology->cpus, place);
	}
	if (c->left < 8 + cpus * 4)
		return;
	take_strings(f, c, &topology->dies);
	vec_for_each(place, &topology->cpus)
		place->die = cursor_u32(c);
}

static void parse_numa(struct features *f, struct cursor *c)
{
	REPEAT(cursor_u32(c), c)
	{
		struct numa_node node;
		node.id = cursor_u32(c);
		node.total_kb = cursor_u64(c);
		node.free_kb = cursor_u64(c);
		node.cpus = take_string(f, c);
		KEEP(c, &f->numa_nodes, node);
	}
}

static void parse_pmus(struct features *f, struct cursor *c)
{
	REPEAT(cursor_u32(c), c)
	{
		struct pmu_mapping pmu;
		pmu.type = cursor_u32(c);
		pmu.name = take_string(f, c);
		KEEP(c, &f->pmus, pmu);
	}
}

static void parse_traces(struct features *f, struct cursor *c)
{
	REPEAT(cursor_u64(c), c)
	{
		struct trace_location trace;
		trace.offset = cursor_u64(c);
		trace.size = cursor_u64(c);
		KEEP(c, &f->traces, trace);
	}
}

static void expect_version(struct cursor *c, uint64_t found, uint64_t known)
{
	c->overrun |= found != known;
}

static void parse_caches(struct features *f, struct cursor *c)
{
	expect_version(c, cursor_u32(c), 1);
	REPEAT(cursor_u32(c), c)
	{
		struct cpu_cache cache;
		cache.level = cursor_u32(c);
		cache.line_size = cursor_u32(c);
		cache.sets = cursor_u32(c);
		cache.ways = cursor_u32(c);
		cache.type = take_string(f, c);
		cache.size = take_string(f, c);
		cache.cpus = take_string(f, c);
		KEEP(c, &f->caches, cache);
	}
}

static void parse_memory_nodes(struct features *f, struct cursor *c)
{
	expect_version(c, cursor_u64(c), 1);
	f->memory_block_size = cursor_u64(c);
	REPEAT(cursor_u64(c), c)
	{
		struct memory_node *node =
			vec_push(&f->memory_nodes, (struct memory_node){ cursor_u64(c) });
		cursor_u64(c); /* the bitmap repeats its size */
		uint64_t bits = cursor_u64(c);
		for (uint64_t base = 0; base < bits && !c->overrun; base += 64)
			for (uint64_t word = cursor_u64(c); word; word &= word - 1)
				vec_push(&node->blocks, base + __builtin_ctzll(word));
	}
}

static void parse_memory_ranges(struct features *f, struct cursor *c)
{
	REPEAT(cursor_u32(c), c)
	{
		struct memory_range range;
		range.base = cursor_u64(c);
		range.length = cursor_u64(c);
		range.node = cursor_u32(c);
		range.local_region = cursor_u8(c);
		range.remote_region = cursor_u8(c);
		KEEP(c, &f->memory_ranges, range);
	}
}

/* A cursor from `offset` to the end. */
static struct cursor cursor_from(struct cursor c, uint64_t offset)
{
	cursor_take(&c, offset, 1);
	return c;
}

/* Each is a struct bpf_prog_info, and then the arrays that its pointers give as offsets. */
static void parse_bpf_programs(struct features *f, struct cursor *c)
{
	enum {
		ID_AT = 4,
		TAG_AT = 8,
		NAME_AT = 64,
		NAME_SIZE = 16,
		FUNCTIONS_AT = 112
	};

	REPEAT(cursor_u32(c), c)
	{
		uint32_t info_size = cursor_u32(c), arrays_size = cursor_u32(c);
		cursor_u64(c); /* which arrays there are */
		struct cursor info = cursor_split(c, info_size),
			      arrays = cursor_split(c, arrays_size);
		c->overrun |= info.left < NAME_AT + NAME_SIZE;
		if (c->overrun)
			return;

		struct cursor id = cursor_from(info, ID_AT),
			      functions = cursor_from(info, FUNCTIONS_AT);
		struct cursor addresses = cursor_from(arrays, cursor_u64(&functions));
		struct cursor sizes = cursor_from(arrays, cursor_u64(&functions));
		struct bpf_program program = {
			.id = cursor_u32(&id),
			.name = copy_text(f, cursor_over(info.at + NAME_AT, NAME_SIZE)),
			.address = functions.overrun ? 0 : cursor_u64(&addresses),
			.size = functions.overrun ? 0 : cursor_u32(&sizes),
		};
		memcpy(program.tag, info.at + TAG_AT, sizeof(program.tag));
		vec_push(&f->bpf_programs, program);
	}
}

static void parse_btf(struct features *f, struct cursor *c)
{
	REPEAT(cursor_u32(c), c)
	{
		uint32_t id = cursor_u32(c);
		cursor_take(c, cursor_u32(c), 1);
		KEEP(c, &f->btf_ids, id);
	}
}

static void parse_compression(struct compression *compression, struct cursor *c)
{
	compression->version = cursor_u32(c);
	compression->type = cursor_u32(c);
	compression->level = cursor_u32(c);
	compression->ratio = cursor_u32(c);
	compression->mmap_len = cursor_u32(c);
}

static void parse_clock(struct clock_data *clock, struct cursor *c)
{
	expect_version(c, cursor_u32(c), 1);
	clock->clockid = cursor_u32(c);
	clock->wall_ns = cursor_u64(c);
	clock->clock_ns = cursor_u64(c);
}

static void parse_pmu_caps(struct features *f, struct cursor *c)
{
	REPEAT(cursor_u32(c), c)
	{
		struct pmu_caps *pmu = vec_push(&f->pmu_caps, (struct pmu_caps){});
		take_pairs(f, c, &pmu->caps);
		pmu->pmu = take_string(f, c) ?: "";
	}
}

static void take_cpu_domains(struct features *f, struct cursor *c)
{
	struct domain_info *info = &f->domains;
	struct cpu_domains *cpu = vec_push(&info->cpus, (struct cpu_domains){ cursor_u32(c) });
	uint32_t count = cursor_u32(c);

	/* CPUs come in order, though offline ones leave gaps. */
	c->overrun |= count > info->max_domains || (cpu > info->cpus.at && cpu->cpu <= cpu[-1].cpu);
	REPEAT(count, c)
	{
		struct sched_domain domain = { cursor_u32(c) };
		if (info->version >= FEATURE_DOMAIN_NAMES_SINCE)
			domain.name = take_string(f, c);
		domain.mask = take_string(f, c);
		domain.cpus = take_string(f, c);
		c->overrun |= domain.number >= info->max_domains;
		KEEP(c, &cpu->domains, domain);
	}
}

/* Whether the entries, read in one layout, end exactly where the section does. */
static bool try_domain_layout(struct features *f, struct cursor c, bool counted, size_t padding)
{
	struct domain_info *info = &f->domains;
	uint32_t count = counted ? cursor_u32(&c) : 0;

	while (c.left > padding && !c.overrun)
		take_cpu_domains(f, &c);
	info->counted = counted;
	if (!c.overrun && (!counted || count == info->cpus.len))
		return true;
	vec_for_each(cpu, &info->cpus)
		vec_release(&cpu->domains);
	info->cpus.len = 0;
	return false;
}

static void parse_domains(struct features *f, struct cursor *c, bool piped)
{
	f->domains.version = cursor_u32(c);
	f->domains.max_domains = cursor_u32(c);
	/* A pipe may pad its records, but an exact fit is the better evidence. */
	for (size_t padding = 0; padding <= (piped ? 4 : 0); padding += 4)
		if (try_domain_layout(f, *c, false, padding) ||
		    try_domain_layout(f, *c, true, padding))
			return;
	c->overrun = true;
}

static void parse_simpleperf_info(struct features *f, struct cursor *c)
{
	while (c->left && *c->at) {
		struct feature_pair pair;
		pair.key = arena_strdup(&f->arena, cursor_string(c));
		pair.value = arena_strdup(&f->arena, cursor_string(c));
		KEEP(c, &f->simpleperf_info, pair);
	}
}

static void take_u32_pair(struct cursor *c, uint32_t *first, uint32_t *second)
{
	if (c->left >= 8) {
		*first = cursor_u32(c);
		*second = cursor_u32(c);
	} else {
		c->overrun = true;
	}
}

static const char **string_of(struct features *f, enum feature feature)
{
	switch (feature) {
	case FEATURE_HOSTNAME:
		return &f->hostname;
	case FEATURE_OSRELEASE:
		return &f->os_release;
	case FEATURE_VERSION:
		return &f->version;
	case FEATURE_ARCH:
		return &f->machine;
	case FEATURE_CPUDESC:
		return &f->cpu_description;
	case FEATURE_CPUID:
		return &f->cpu_id;
	case FEATURE_BOOT_ID:
		return &f->boot_id;
	default:
		return nullptr;
	}
}

static void parse_section(struct recording *recording, enum feature feature, struct cursor *c)
{
	struct features *f = &recording->features;

	switch (feature) {
	case FEATURE_TRACING_DATA:
		c->overrun |= !c->left;
		if (c->left)
			f->tracing_data =
				cursor_over(arena_copy(&f->arena, c->at, c->left), c->left);
		return;
	case FEATURE_BUILD_ID:
		return parse_build_ids(f, c);
	case FEATURE_NRCPUS:
		return take_u32_pair(c, &f->cpus_available, &f->cpus_online);
	case FEATURE_TOTAL_MEM:
		f->total_memory_kb = cursor_u64(c);
		return;
	case FEATURE_CMDLINE:
		return take_strings(f, c, &f->command_line);
	case FEATURE_EVENT_DESC:
		return parse_event_names(recording, c);
	case FEATURE_CPU_TOPOLOGY:
		return parse_topology(f, c);
	case FEATURE_NUMA_TOPOLOGY:
		return parse_numa(f, c);
	case FEATURE_PMU_MAPPINGS:
		return parse_pmus(f, c);
	case FEATURE_GROUP_DESC:
		return parse_groups(recording, c);
	case FEATURE_AUXTRACE:
		return parse_traces(f, c);
	case FEATURE_CACHE:
		return parse_caches(f, c);
	case FEATURE_SAMPLE_TIME:
		f->first_sample_time = cursor_u64(c);
		f->last_sample_time = cursor_u64(c);
		return;
	case FEATURE_MEM_TOPOLOGY:
		return parse_memory_nodes(f, c);
	case FEATURE_CLOCKID:
		f->clock_resolution_ns = cursor_u64(c);
		return;
	case FEATURE_DIR_FORMAT:
		f->directory_version = cursor_u64(c);
		return;
	case FEATURE_BPF_PROG_INFO:
		return parse_bpf_programs(f, c);
	case FEATURE_BPF_BTF:
		return parse_btf(f, c);
	case FEATURE_COMPRESSED:
		return parse_compression(&f->compression, c);
	case FEATURE_CPU_PMU_CAPS:
		return take_pairs(f, c, &f->cpu_pmu_caps);
	case FEATURE_CLOCK_DATA:
		return parse_clock(&f->clock, c);
	case FEATURE_HYBRID_TOPOLOGY:
		return take_pairs(f, c, &f->hybrid_pmus);
	case FEATURE_PMU_CAPS:
		return parse_pmu_caps(f, c);
	case FEATURE_CPU_DOMAIN_INFO:
		return parse_domains(f, c, recording->header.piped);
	case FEATURE_E_MACHINE:
		return take_u32_pair(c, &f->elf_machine, &f->elf_flags);
	case FEATURE_CLN_SIZE:
		f->cacheline_size = cursor_u32(c);
		return;
	case FEATURE_MEMORY_RANGES:
		return parse_memory_ranges(f, c);
	case FEATURE_SIMPLEPERF_META_INFO:
		return parse_simpleperf_info(f, c);
	case FEATURE_PERCH:
		expect_version(c, cursor_u32(c), FEATURE_PERCH_VERSION);
		return take_pairs(f, c, &f->notes);
	default:
		/* Old versions of perf left the section empty where they had nothing to say. */
		if (string_of(f, feature))
			*string_of(f, feature) = c->left ? take_string(f, c) : "";
	}
}

void feature_parse(struct recording *recording, uint64_t feature, struct cursor section)
{
	struct features *f = &recording->features;

	if (feature >= FEATURE_BITS || features_has(f, feature) ||
	    feature_bit(f->malformed, feature))
		return;
	if (!section.overrun)
		parse_section(recording, feature, &section);
	if (section.overrun)
		f->malformed[feature / 64] |= 1ULL << feature % 64;
	else
		features_set(f, feature);
}
