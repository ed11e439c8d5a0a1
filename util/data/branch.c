#include "util/data/branch.h"

struct branch branch_at(const struct sample *sample, uint32_t index)
{
	static const char *const kinds[16] = {
		"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
		"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX",
	};
	static const char *const extended_kinds[16] = {
		"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
		"ARCH_2",     "ARCH_3",	    "ARCH_4",	  "ARCH_5",
	};
	static const char *const speculations[4] = { nullptr, "SPEC_WRONG_PATH",
						     "NON_SPEC_CORRECT_PATH", "SPEC_CORRECT_PATH" };

	uint64_t flags = words_get(sample->branches, (size_t)index * BRANCH_WORDS + 2);

	return (struct branch){
		.from = branch_from(sample, index),
		.to = branch_to(sample, index),
		.mispredicted = flags & 1,
		.predicted = flags & 2,
		.in_transaction = flags & 4,
		.aborted = flags & 8,
		.cycles = flags >> 4,
		.kind = kinds[flags >> 20 & 15] ?: extended_kinds[flags >> 26 & 15] ?: "",
		.speculation = speculations[flags >> 24 & 3],
	};
}
