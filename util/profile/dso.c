#include "util/profile/dso.h"

#include <sys/mman.h>

#include "util/base/parse.h"
#include "util/binary/identity.h"

#define KERNEL_NAME "[kernel.kallsyms]"

/* The header lists build ids for recordings whose mappings carry none. */
static struct build_id listed_build_id(struct dsos *dsos, uint32_t path)
{
	const struct features *features = dsos->features;
	for (; dsos->build_ids_seen < features->build_ids.len; dsos->build_ids_seen++) {
		const char *listed = features->build_ids.at[dsos->build_ids_seen].path;
		*keymap_at(&dsos->build_ids, KEY(strtab_add(&dsos->strings, listed))) =
			dsos->build_ids_seen;
	}
	uint32_t id = keymap_find(&dsos->build_ids, KEY(path));
	if (id == KEYMAP_ABSENT)
		return (struct build_id){};
	return features->build_ids.at[*keymap_value(&dsos->build_ids, id)].id;
}

static struct build_id listed_digest(struct dsos *dsos, const struct binary_origin *origin)
{
	/* perf's recordings name no build id in their mappings, and list no digest. */
	if (!dsos->features->has_digests)
		return (struct build_id){};
	AUTO_FREE char *name = digest_name(origin->path, origin->inode, origin->generation);
	return listed_build_id(dsos, strtab_add(&dsos->strings, name));
}

static uint32_t add(struct dsos *dsos, struct binary_origin origin, const char *name)
{
	uint32_t path = strtab_add(&dsos->strings, origin.path);
	if (!origin.build_id.size && origin.kind == BINARY_ELF)
		origin.digest = listed_digest(dsos, &origin);
	const struct build_id *identity = binary_identity(&origin);
	uint64_t contents = origin.inode;
	if (identity->size)
		contents = hash_mix(load_u64(identity->bytes), load_u64(identity->bytes + 8));
	uint32_t id = keymap_add(&dsos->ids, KEY((uint64_t)origin.kind << 32 | path, contents,
						 origin.anchor_address));
	if (id < dsos->len)
		return id;

	if (!origin.build_id.size)
		origin.build_id = listed_build_id(dsos, path);
	origin.os_release = dsos->features->os_release;
	origin.hostname = dsos->features->hostname;
	vec_push(dsos, (struct dso){ .path = strtab_string(&dsos->strings, path),
				     .name = strtab_intern(&dsos->strings, name),
				     .kind = origin.kind,
				     .binary = binary_create(dsos->options, &origin) });
	return id;
}

void dsos_init(struct dsos *dsos, const struct binary_options *options,
	       const struct features *features)
{
	*dsos = (struct dsos){ .options = options,
			       .features = features,
			       .ids = KEYMAP(3, 0),
			       .build_ids = KEYMAP(1, 1) };
	add(dsos, (struct binary_origin){ .kind = BINARY_NONE, .path = "[unknown]" }, "[unknown]");
}

void dsos_release(struct dsos *dsos)
{
	/* Backwards, since a module refers to the kernel. */
	while (dsos->len)
		binary_destroy(dsos->at[--dsos->len].binary);
	vec_release(dsos);
	strtab_release(&dsos->strings);
	keymap_release(&dsos->ids);
	keymap_release(&dsos->build_ids);
}

static bool is_anonymous(const char *path)
{
	static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage", "[anon:",
						"[stack", "[heap]",    "/SYSV" };
	for (size_t i = 0; i < ARRAY_LEN(prefixes); i++)
		if (starts_with(path, prefixes[i]))
			return true;
	return false;
}

static uint32_t add_jit(struct dsos *dsos, uint32_t pid)
{
	AUTO_FREE char *path = xasprintf("/tmp/perf-%d.map", (int)pid);
	AUTO_FREE char *name = xasprintf("[JIT] tid %d", (int)pid);
	return add(dsos, (struct binary_origin){ .kind = BINARY_JIT, .path = path, .pid = pid },
		   name);
}

/* A JIT announces its dump by mapping it. */
static bool is_jitdump(const char *name)
{
	int length = 0;
	return starts_with(name, "jit-") && !sscanf(name, "jit-%*[0-9].dump%n", &length) &&
	       length && !name[length];
}

uint32_t dsos_add_user(struct dsos *dsos, const struct mmap_record *mmap)
{
	struct binary_origin origin = { .kind = BINARY_ELF,
					.path = mmap->path,
					.build_id = mmap->build_id,
					.inode = mmap->inode,
					.generation = mmap->generation,
					.pid = mmap->pid };
	const char *name = basename(mmap->path);
	if (is_anonymous(mmap->path)) {
		if (mmap->prot & PROT_EXEC)
			return add_jit(dsos, mmap->pid);
		origin = (struct binary_origin){ .kind = BINARY_NONE, .path = mmap->path };
	} else if (mmap->path[0] == '[') {
		origin.kind = strcmp(mmap->path, "[vdso]") ? BINARY_NONE : BINARY_VDSO;
	} else if (is_jitdump(name)) {
		uint32_t jit = add_jit(dsos, mmap->pid);
		binary_add_jitdump(dsos->at[jit].binary, mmap->path);
	}
	return add(dsos, origin, name);
}

/* A recorder that found the kernel's image lists it under that file's name. */
static const char *kernel_path(const struct features *features)
{
	vec_for_each(listed, &features->build_ids)
		if (listed->kernel && listed->path[0] == '/' && !strstr(listed->path, ".ko"))
			return listed->path;
	return KERNEL_NAME;
}

uint32_t dsos_add_kernel(struct dsos *dsos, const struct mmap_record *mmap)
{
	struct binary_origin origin = { .path = mmap->path, .build_id = mmap->build_id };
	/* Some old recorders leave out the bracket before the anchor's name. */
	if (!strncmp(mmap->path, KERNEL_NAME, strlen(KERNEL_NAME) - 1)) {
		const char *anchor = strchr(mmap->path, ']');
		origin.kind = BINARY_KERNEL;
		origin.path = kernel_path(dsos->features);
		origin.anchor = anchor && anchor[1] && mmap->pgoff ? anchor + 1 : nullptr;
		origin.anchor_address = mmap->pgoff;
		return dsos->kernel = add(dsos, origin,
					  *origin.path == '/' ? "[kernel.vmlinux]" : KERNEL_NAME);
	}
	if (mmap->path[0] != '/' && mmap->path[0] != '[')
		return dsos->kernel; /* an entry trampoline */
	origin.kind = BINARY_MODULE;
	origin.anchor_address = mmap->start;
	origin.kernel = dsos->kernel ? dsos->at[dsos->kernel].binary : nullptr;
	AUTO_FREE char *module = module_name_of(mmap->path);
	AUTO_FREE char *name = xasprintf("[%s]", module);
	return add(dsos, origin, name);
}

uint32_t dsos_add_ksymbol(struct dsos *dsos, const struct ksymbol_record *ksymbol)
{
	struct binary_origin origin = { .kind = BINARY_KSYMBOL,
					.path = ksymbol->name,
					.anchor_address = ksymbol->start,
					.size = ksymbol->length };
	return add(dsos, origin, ksymbol->name);
}
