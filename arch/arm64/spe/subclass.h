/* What the payload of an SPE operation packet means. */
#pragma once

#include "arch/operation.h"

struct spe_subclass {
	/* A predicate is PREDICATE_UNKNOWN here: the record's events tell its state. */
	struct vector_shape vector;
	uint16_t traits;
	enum operation_class class : 8;
};

/* `class` is the packet's index. A reserved payload gives the class alone. */
struct spe_subclass spe_subclass_decode(unsigned int class, uint8_t payload);
/* Appends perf's words for the packet. */
void spe_subclass_dump(struct text *text, unsigned int class, uint8_t payload);
