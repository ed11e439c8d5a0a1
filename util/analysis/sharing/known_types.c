#include "util/analysis/sharing/known_types.h"

#include <fnmatch.h>

#include "util/base/parse.h"

enum {
	WIDEST_ATOMIC = 16,
};

const char *type_bare_name(const char *name)
{
	for (const char *at = name; *at && *at != '<'; at++)
		if (*at == ':' || *at == ' ')
			name = at + 1;
	return name;
}

static bool matches_any(const char *name, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, name, 0))
		patterns++;
	return *patterns;
}

/*
 * All bytes of an opaque type count as one, which would turn false sharing among the members of a
 * user's `struct pthread_args` or `AtomicCounters` into true sharing. So a name that merely looks
 * like a lock's must be a library's, or wrap one value.
 */
bool type_is_opaque(const struct data_type *type)
{
	static const char *const certain[] = {
		"pthread_mutex_t",
		"pthread_cond_t",
		"pthread_rwlock_t",
		"pthread_barrier_t",
		"__pthread_*",
		"sem_t",
		"mutex",
		"spinlock",
		"spinlock_t",
		"AtomicCell<*",
		nullptr,
	};
	static const char *const likely[] = {
		"atomic*", "__atomic_*",    "Atomic*",	 "Cell<*",    "UnsafeCell<*", "pthread_*",
		"mutex*",  "shared_mutex*", "__mutex_*", "spinlock*", "refcount_*",   nullptr,
	};
	const char *name = type_bare_name(type->name);
	bool wraps_one = type->member_count == 1 && type->size <= WIDEST_ATOMIC &&
			 type->members->type->kind != TYPE_ARRAY;
	return type_has_members(type) &&
	       (matches_any(name, certain) ||
		((wraps_one || type_is_library(type)) && matches_any(name, likely)));
}

bool type_is_library(const struct data_type *type)
{
	const char *name = type->name + type_keyword_length(type->name);
	return starts_with(name, "std::") || starts_with(name, "core::") ||
	       starts_with(name, "alloc::");
}
