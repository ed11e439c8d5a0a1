/* SPE's metadata: the words of an AUXTRACE_INFO record, after its type. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/error.h"
#include "util/base/vec.h"

enum {
	AUXTRACE_ARM_SPE = 4, /* the type of the record */
};

constexpr uint64_t SPE_CPU_MAGIC = 0x1010101010101010;
constexpr uint64_t SPE_NO_PMU = UINT64_MAX;

struct spe_cpu {
	uint64_t number, midr;
	uint64_t pmu_type; /* or SPE_NO_PMU */
	uint64_t min_interval, event_filter;
};

struct spe_info {
	uint64_t pmu_type;	  /* of the first PMU */
	VEC(struct spe_cpu) cpus; /* empty in version 1 */
};

static inline void spe_info_release(struct spe_info *info)
{
	vec_release(&info->cpus);
}

/* The caller releases `ret`, also after an error. */
struct error *spe_info_decode(struct cursor words, struct spe_info *ret);
/* In their design: a revision changes nothing that a reader needs. */
bool spe_cpus_differ(const struct spe_info *info);
/* Version 1, which every perf reads, unless the CPUs differ and only version 2 can say so. */
void spe_info_encode(const struct spe_info *info, u64_vec *words);
