#include "arch/arch.h"

#include <string.h>
#include <sys/utsname.h>

/* Sources of memory samples are tried in this order. */
const struct arch *const architectures[] = { &arch_arm64, &arch_x86, nullptr };

const struct arch *arch_by_name(const char *name_or_machine)
{
	for (const struct arch *const *arch = architectures; *arch; arch++)
		if (!strcmp((*arch)->name, name_or_machine) ||
		    !strcmp((*arch)->machine, name_or_machine))
			return *arch;
	return nullptr;
}

const struct arch *arch_by_elf_machine(unsigned int elf_machine)
{
	for (const struct arch *const *arch = architectures; *arch; arch++)
		if ((*arch)->elf_machine == elf_machine)
			return *arch;
	return nullptr;
}

const struct arch *arch_host(void)
{
	struct utsname host;
	return uname(&host) ? nullptr : arch_by_name(host.machine);
}
