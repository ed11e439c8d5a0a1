/* The likely reason why sysfs shows no hardware that samples memory. */
#include "util/base/file.h"
#include "util/capture/host/sysfs.h"
#include "util/capture/mem/hardware.h"

static bool firmware_describes_spe(struct pmus *pmus)
{
	AUTO_FREE char *directory = xasprintf("%s/bus/platform/devices", sysfs_root());
	AUTO_VEC string_vec names = {};
	sysfs_list(directory, &pmus->arena, &names);
	vec_for_each(name, &names)
		if (strstr(*name, "arm,spe") || strstr(*name, "spe-pmu") || !strcmp(*name, "spe"))
			return true;
	return false;
}

static const char *why_no_spe(struct pmus *pmus)
{
	if (!firmware_describes_spe(pmus))
		return "the firmware describes no SPE: a virtual machine hides it, and some CPUs "
		       "lack it; use bare metal";
	AUTO_FREE char *driver = xasprintf("%s/bus/platform/drivers/arm_spe_pmu", sysfs_root());
	if (access(driver, F_OK))
		return "SPE's driver is not loaded; run 'sudo modprobe arm_spe_pmu'";
	return "SPE's driver gave up, most likely over page-table isolation; see 'dmesg', and boot "
	       "with kpti=off";
}

/* Only Intel's driver tells the model's name. */
static bool is_intel(struct pmus *pmus)
{
	vec_for_each(pmu, pmus)
		if (pmu->core && pmu_read(pmu, "caps", "pmu_name", &pmus->arena))
			return true;
	return false;
}

struct mem_obstacle mem_hardware_absence(const struct mem_hardware *hardware, struct pmus *pmus)
{
	bool for_arm = !strcmp(hardware->name, "spe"), for_intel = hardware->precise;
	if (!!sysfs_first_midr() != for_arm)
		return (struct mem_obstacle){ for_arm ? "this is not an Arm CPU"
						      : "this is not an x86 CPU" };
	if (for_arm)
		return (struct mem_obstacle){ why_no_spe(pmus), true };
	if (!pmus->cores)
		return (struct mem_obstacle){ "this machine has no PMU, like most virtual machines",
					      true };
	if (is_intel(pmus) != for_intel)
		return (struct mem_obstacle){ for_intel ? "this is not an Intel CPU"
							: "this is not an AMD CPU" };
	return (struct mem_obstacle){
		for_intel
			? "the PMU has no mem-loads event: a hypervisor hides PEBS, or the kernel "
			  "is older than the CPU"
			: "there is no PMU 'ibs_op': a hypervisor hides IBS, or the firmware turns "
			  "it off",
		true
	};
}
