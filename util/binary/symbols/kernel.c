#include "util/binary/symbols/kernel.h"

#include <errno.h>

#include "util/binary/cache.h"
#include "util/binary/files/search.h"
#include "util/binary/part.h"

#define HIDDEN_CURE "run as root, or 'sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1'"

static bool has_anchor(const struct binary *kernel)
{
	return kernel->origin.anchor && kernel->origin.anchor_address;
}

/* What the user names may have been edited or sorted; the rest is as a kernel printed it. */
enum listing {
	LISTING_NAMED,
	LISTING_PRINTED,
};

static char *listing_key(const struct binary *kernel, enum listing listing)
{
	return file_key(&kernel->origin.build_id, "",
			listing == LISTING_NAMED ? "named-kallsyms" : "kallsyms");
}

static struct kallsyms *adopt(struct binary *kernel, enum listing listing, struct blob text)
{
	const struct binary_origin *origin = &kernel->origin;
	AUTO(kallsyms_drop)
	struct kallsyms *kallsyms = kallsyms_create(text, listing == LISTING_PRINTED);
	if (!kallsyms || (has_anchor(kernel) &&
			  !kallsyms_anchor(kallsyms, origin->anchor, origin->anchor_address)))
		return nullptr;
	AUTO_FREE char *key = listing_key(kernel, listing);
	binary_note_file(kernel, key, text);
	return STEAL(kallsyms);
}

static struct kallsyms *open_named(struct binary *kernel, const char *path)
{
	struct blob text;
	if (!blob_open(path, &text)) {
		notice("ignoring '%s': %s", path,
		       errno == EINVAL ? "it is empty, or not a regular file" : strerror(errno));
		return nullptr;
	}
	struct kallsyms *kallsyms = adopt(kernel, LISTING_NAMED, text);
	if (!kallsyms)
		notice("ignoring '%s': it has no address for %s; copy /proc/kallsyms as root", path,
		       kernel->origin.anchor ?: "any symbol");
	return kallsyms;
}

static struct kallsyms *open_bundled(struct binary *kernel, enum listing listing)
{
	AUTO_FREE char *key = listing_key(kernel, listing);
	struct blob text;
	return binary_bundled_file(kernel, key, &text) ? adopt(kernel, listing, text) : nullptr;
}

/* The cache is tried first: the kernel takes 50 ms to print its symbols. */
static struct kallsyms *open_this_machines(struct binary *kernel)
{
	struct build_id id = kernel_build_id(kernel);
	AUTO_FREE char *cached = cache_path(kernel->options->buildid_dir, &id, "kallsyms");
	struct kallsyms *kallsyms = nullptr;
	struct blob text;
	/* It may be from another boot, which only an anchor can correct. */
	if (cached && has_anchor(kernel) && blob_open(cached, &text))
		kallsyms = adopt(kernel, LISTING_PRINTED, text);
	if (!kallsyms && kernel_is_running(kernel) && blob_open("/proc/kallsyms", &text))
		kallsyms = adopt(kernel, LISTING_PRINTED, text);
	return kallsyms;
}

static struct kallsyms *find_kallsyms(struct binary *kernel)
{
	const struct binary_options *options = kernel->options;
	struct kallsyms *named =
		options->kallsyms ? open_named(kernel, options->kallsyms) : nullptr;
	if (named || (options->vmlinux && binary_main_file(kernel)))
		return named;
	return open_bundled(kernel, LISTING_NAMED) ?: open_bundled(kernel, LISTING_PRINTED) ?: open_this_machines(kernel);
}

DEFINE_BINARY_PART(kallsyms_part, struct kallsyms, find_kallsyms, kallsyms_destroy)

struct kallsyms *kernel_kallsyms(struct binary *kernel)
{
	return kallsyms_part(kernel);
}

void kernel_read_symbols(struct binary *kernel, struct symbol_table *table)
{
	const struct kallsyms *kallsyms = kernel_kallsyms(kernel);
	if (kallsyms) {
		kallsyms_read_kernel(kallsyms, table);
		return;
	}
	elf_read_functions(kernel, table);
	if (table->symbols.len)
		return;
	if (kernel_is_running(kernel))
		binary_set_trouble(kernel, "the kernel hides its addresses: " HIDDEN_CURE);
	else
		binary_set_trouble(kernel,
				   "the recorded kernel is not the running one: use --vmlinux "
				   "or --kallsyms, or run 'perch archive' where it was "
				   "recorded");
}

/* Modules come and go, so the cached list may lack one, or have an older build of it. */
static struct kallsyms *open_live(struct binary *kernel)
{
	AUTO_FREE char *key = file_key(&kernel->origin.build_id, "", "live-kallsyms");
	struct blob text;
	if (!binary_bundled_file(kernel, key, &text) &&
	    !(kernel_is_running(kernel) && blob_open("/proc/kallsyms", &text)))
		return nullptr;
	struct kallsyms *kallsyms = kallsyms_create(text, true);
	if (kallsyms)
		binary_note_file(kernel, key, text);
	return kallsyms;
}

DEFINE_BINARY_PART(live_kallsyms, struct kallsyms, open_live, kallsyms_destroy)

char *module_name_of(const char *path)
{
	const char *base = basename(path);
	base += *base == '[';
	char *name = xstrndup(base, strcspn(base, ".]"));
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

/* Unless the build is known to be the same, only the same address shows that it is. */
static bool read_listed(const struct binary *module, const char *name,
			const struct kallsyms *kallsyms, bool same_build,
			struct symbol_table *table)
{
	uint64_t start = kallsyms ? kallsyms_read_module(kallsyms, name, table) : 0;
	if (!same_build && start != module->origin.anchor_address)
		table->symbols.len = 0;
	return table->symbols.len;
}

static bool read_from_kallsyms(struct binary *module, const char *name, struct symbol_table *table)
{
	struct binary *kernel = module->origin.kernel;
	const struct build_id *recorded = &module->origin.build_id;
	struct build_id loaded;
	bool comparable = recorded->size && build_id_of_module(name, &loaded);
	bool same_build = comparable && build_id_same(&loaded, recorded);
	if (same_build && !kernel->options->kallsyms &&
	    read_listed(module, name, live_kallsyms(kernel), true, table))
		return true;
	if (read_listed(module, name, kernel_kallsyms(kernel), false, table))
		return true;
	return !comparable && read_listed(module, name, live_kallsyms(kernel), false, table);
}

void module_read_symbols(struct binary *module, struct symbol_table *table)
{
	const struct binary_origin *origin = &module->origin;
	AUTO_FREE char *name = module_name_of(origin->path);
	if (origin->build_id.size)
		elf_read_functions(module, table);
	if (!table->symbols.len && origin->kernel)
		read_from_kallsyms(module, name, table);
	if (!table->symbols.len && !origin->build_id.size)
		elf_read_functions(module, table);
	if (!table->symbols.len)
		binary_set_trouble(
			module,
			"the module '%s' is not loaded as it was, and its file is missing: "
			"point --symfs at it, or run 'perch archive' after recording",
			name);
}
