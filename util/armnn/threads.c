#include "util/armnn/threads.h"

#include <glob.h>

#include "util/base/file.h"
#include "util/data/record_build.h"

void armnn_list_threads(pid_t pid, struct text *pairs)
{
	AUTO_FREE char *pattern = xasprintf("/proc/%d/task/*/status", pid);
	AUTO(globfree) glob_t found = {};
	glob(pattern, 0, nullptr, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		/* The line has the thread's number in each namespace, outermost first. */
		AUTO_FREE char *status = file_read_string("%s", found.gl_pathv[i]);
		char *numbers = status ? strstr(status, "\nNSpid:") : nullptr;
		if (!numbers)
			continue;
		uint32_t outer = strtoul(numbers + strlen("\nNSpid:"), &numbers, 10), inner = outer;
		while (*numbers == '\t')
			inner = strtoul(numbers, &numbers, 10);
		put_u32(pairs, inner);
		put_u32(pairs, outer);
	}
}
