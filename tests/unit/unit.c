#include "tests/unit/unit.h"

#include "util/base/alloc.h"

char *shared_path(const char *name)
{
	char *path = xasprintf("%s/%s", getenv("SHARED") ?: "../shared", name);
	if (!access(path, R_OK))
		return path;
	free(path);
	print_message("# skip: needs ../shared/%s\n", name);
	skip();
	return nullptr;
}
