/* Shows the unwinder what a task had mapped. */
#pragma once

#include <sys/mman.h>

#include "util/binary/unwind/unwinder.h"
#include "util/profile/machine.h"

struct task_code {
	struct code_map map;
	const struct machine *machine;
};

static inline bool task_code_locate(const struct code_map *map, uint64_t address,
				    struct code_place *ret)
{
	const struct machine *machine = ((const struct task_code *)map)->machine;
	const struct mapping *mapping = layout_find(&machine->layouts, map->id, address);
	if (!mapping || !(mapping->prot & PROT_EXEC))
		return false;
	*ret = (struct code_place){ machine_dso(machine, mapping->dso)->binary,
				    address - mapping->bias };
	return true;
}

static inline struct task_code task_code(const struct machine *machine, const struct task *task)
{
	return (struct task_code){ { task->layout, task_code_locate }, machine };
}
