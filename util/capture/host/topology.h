/* This machine's CPUs, caches and memory, from sysfs. */
#pragma once

#include "util/data/features.h"

/* NRCPUS, CPU_TOPOLOGY, CACHE, CLN_SIZE, NUMA_TOPOLOGY and MEM_TOPOLOGY. */
void topology_collect(struct features *features);
