/*
 * timer_make ELF FILE THREAD...: makes up a timer's recording of an arm64 program that is linked at
 * 0x400000. A THREAD is IP,REGISTER=VALUE,... with the values in hex: it stays there, on a CPU of
 * its own. The heap is at 0x10000000.
 */
#include <sys/mman.h>

#include "arch/arch.h"
#include "tests/unit/made_up.h"

enum {
	PID = 100,
	CODE = 0x400000,
	HEAP = 0x10000000,
	ROUNDS = 2000,
	PERIOD = 250000,
};

static void add_sample(struct made_up *file, uint32_t cpu, uint64_t time, char *thread)
{
	uint64_t regs[ARCH_MAX_REGS] = {};
	regs[arch_arm64.pc] = strtoull(thread, &thread, 16);
	while (*thread == ',') {
		unsigned long reg = strtoul(thread + 1, &thread, 10) % ARCH_MAX_REGS;
		regs[reg] = strtoull(thread + (*thread == '='), &thread, 16);
	}
	uint64_t mask = arch_arm64.sampled_regs;
	struct words values = { (const uint8_t *)regs, __builtin_popcountll(mask) };
	made_up_sample(file,
		       (struct sample){ .pid = PID,
					.tid = PID + 1 + cpu,
					.cpu = cpu,
					.time = time,
					.period = PERIOD,
					.ip = regs[arch_arm64.pc],
					.user_regs = { PERF_SAMPLE_REGS_ABI_64, mask, values } });
}

int main(int argc, char **argv)
{
	AUTO_FREE char *path = argc > 3 ? realpath(argv[1], nullptr) : nullptr;
	if (!path) {
		notice("usage: timer_make ELF FILE IP,REGISTER=VALUE,...");
		return STATUS_USAGE;
	}
	struct made_up *file = made_up_create(argv[2]);
	made_up_machine(file, arch_arm64.machine);
	made_up_event(
		file, "cpu-clock",
		(struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
					  .sample_type = MADE_UP_FIELDS | PERF_SAMPLE_REGS_USER,
					  .sample_regs_user = arch_arm64.sampled_regs });
	made_up_comm(file, PID, PID, "program");
	made_up_mmap(file,
		     (struct mmap_record){ PID, .start = CODE, .length = 1 << 20, .path = path });
	made_up_mmap(file,
		     (struct mmap_record){ PID, .start = HEAP, .length = 1 << 20,
					   .prot = PROT_READ | PROT_WRITE, .path = "[heap]" });
	uint32_t threads = argc - 3;
	for (uint32_t cpu = 0; cpu < threads; cpu++)
		made_up_fork(file, PID, PID, PID + 1 + cpu);
	for (uint64_t round = 0, start = file->time + 1; round < ROUNDS; round++)
		for (uint32_t cpu = 0; cpu < threads; cpu++)
			add_sample(file, cpu, start + round * PERIOD + cpu, argv[3 + cpu]);
	made_up_finish(file);
	return STATUS_OK;
}
