#include "arch/arm64/spe/info.h"

#include <inttypes.h>

enum {
	VERSION_1_WORDS = 2,
	HEAD_WORDS = 4,
	CPU_PARAMETERS = 4,
};

static void decode_cpu(struct cursor *words, struct spe_cpu *cpu)
{
	if (cursor_u64(words) != SPE_CPU_MAGIC)
		words->overrun = true;
	cpu->number = cursor_u64(words);
	uint64_t count = cursor_u64(words);
	const uint8_t *start = cursor_take(words, count, sizeof(uint64_t));
	/* Older writers have fewer parameters, which then read as zero. */
	struct cursor parameters = cursor_over(start, start ? count * sizeof(uint64_t) : 0);
	cpu->midr = cursor_u64(&parameters);
	cpu->pmu_type = cursor_u64(&parameters);
	cpu->min_interval = cursor_u64(&parameters);
	cpu->event_filter = cursor_u64(&parameters);
}

struct error *spe_info_decode(struct cursor words, struct spe_info *ret)
{
	*ret = (struct spe_info){};
	if (words.left == VERSION_1_WORDS * sizeof(uint64_t)) {
		ret->pmu_type = cursor_u64(&words);
		return nullptr;
	}
	uint64_t version = cursor_u64(&words), head_words = cursor_u64(&words);
	ret->pmu_type = cursor_u64(&words);
	uint64_t cpus = cursor_u64(&words);
	if (!words.overrun && version != 2)
		return error_format("SPE metadata has the unknown version %" PRIu64
				    ": use a newer perch",
				    version);
	cursor_take(&words, head_words - HEAD_WORDS, sizeof(uint64_t));
	while (!words.overrun && ret->cpus.len < cpus)
		decode_cpu(&words, vec_push(&ret->cpus, (struct spe_cpu){}));
	return words.overrun ? error_format("SPE metadata is malformed: record again") : nullptr;
}

bool spe_cpus_differ(const struct spe_info *info)
{
	const uint64_t implementer_and_part = 0xff00fff0;
	vec_for_each(cpu, &info->cpus)
		if ((cpu->midr ^ info->cpus.at[0].midr) & implementer_and_part)
			return true;
	return false;
}

void spe_info_encode(const struct spe_info *info, u64_vec *words)
{
	if (!spe_cpus_differ(info)) {
		const uint64_t all[VERSION_1_WORDS] = { info->pmu_type };
		vec_append(words, all, ARRAY_LEN(all));
		return;
	}
	const uint64_t head[HEAD_WORDS] = { 2, HEAD_WORDS, info->pmu_type, info->cpus.len };
	vec_append(words, head, ARRAY_LEN(head));
	vec_for_each(cpu, &info->cpus) {
		const uint64_t entry[] = { SPE_CPU_MAGIC,    cpu->number,   CPU_PARAMETERS,
					   cpu->midr,	     cpu->pmu_type, cpu->min_interval,
					   cpu->event_filter };
		vec_append(words, entry, ARRAY_LEN(entry));
	}
}
