#include "util/binary/files/search.h"

#include <errno.h>
#include <isa-l/crc.h>

#include "util/base/file.h"
#include "util/base/parse.h"
#include "util/binary/cache.h"
#include "util/binary/files/debuginfod.h"
#include "util/binary/files/unpack.h"
#include "util/binary/internal.h"
#include "util/binary/part.h"

/* One search, which is offered places in turn and keeps the first file that will do. */
struct search {
	struct binary *binary;
	char *key;
	struct build_id id; /* that the file must have; if unknown, any will do */
	bool wants_dwarf;
	bool checks_inode, checks_digest, checks_crc;
	uint32_t crc;

	struct elf_file *found;
	struct elf_file *second_best; /* has a symbol table, where DWARF is wanted */
	bool saw_another_build;
	int error; /* from the last place that was offered */
};

static bool has_recorded_digest(const struct search *search, struct blob blob)
{
	struct build_id digest = digest_of(blob);
	return build_id_same(&digest, &search->binary->origin.digest);
}

static void judge(struct search *search, struct blob blob, const char *path)
{
	AUTO(elf_file_drop) struct elf_file *file = elf_file_create(blob, path);
	search->error = file ? 0 : ENOEXEC;
	if (!file)
		return;
	if ((search->id.size && !build_id_same(&search->id, &file->build_id)) ||
	    (search->checks_digest && !has_recorded_digest(search, blob)) ||
	    (search->checks_crc && crc32_gzip_refl(0, blob.bytes, blob.size) != search->crc))
		search->saw_another_build = true;
	else if (!search->wants_dwarf || file->has_dwarf)
		search->found = STEAL(file);
	else if (!search->second_best && elf_file_table(file, SHT_SYMTAB))
		search->second_best = STEAL(file);
}

static bool map_maybe_compressed(int fd, const char *path, struct blob *ret)
{
	static const struct {
		const char *suffix;
		enum packing method;
	} modules[] = { { ".ko.xz", PACKED_XZ },
			{ ".ko.zst", PACKED_ZSTD },
			{ ".ko.gz", PACKED_GZIP } };
	if (!blob_map(fd, ret))
		return false;
	if (ret->size >= SELFMAG && !memcmp(ret->bytes, ELFMAG, SELFMAG))
		return true;
	for (size_t i = 0; i < ARRAY_LEN(modules); i++) {
		if (strstr(path, modules[i].suffix)) {
			AUTO(blob_release) struct blob packed = blob_steal(ret);
			return unpack_whole(
				(struct packed){ packed, 0, packed.size, modules[i].method }, ret);
		}
	}
	return true;
}

PRINTF_LIKE(2) static void offer(struct search *search, const char *format, ...)
{
	if (search->found)
		return;
	AUTO_TEXT struct text text = {};
	va_list args;
	va_start(args, format);
	text_vprintf(&text, format, args);
	va_end(args);
	const char *path = text_string(&text);

	AUTO_CLOSE int fd = open_regular(path, 0);
	struct blob blob;
	const struct binary_origin *origin = &search->binary->origin;
	if (fd >= 0 && search->checks_inode &&
	    !file_has_inode(fd, origin->inode, origin->generation))
		search->saw_another_build = true;
	else if (fd >= 0 && map_maybe_compressed(fd, path, &blob))
		judge(search, blob, path);
	else
		search->error = errno;
}

static const char *symfs(const struct search *search)
{
	return search->binary->options->symfs ?: "";
}

static void offer_bundled(struct search *search)
{
	struct blob blob;
	if (!search->found && binary_bundled_file(search->binary, search->key, &blob))
		judge(search, blob, nullptr);
}

static void offer_cached_as(struct search *search, const struct build_id *id, const char *name)
{
	const struct binary_options *options = search->binary->options;
	AUTO_FREE char *path = cache_path(options->buildid_dir, id, name);
	if (path)
		offer(search, "%s", path);
	if (!options->symfs)
		return;
	AUTO_FREE char *directory = xasprintf("%s/.debug", options->symfs);
	AUTO_FREE char *in_symfs = cache_path(directory, id, name);
	if (in_symfs)
		offer(search, "%s", in_symfs);
}

static void offer_cached(struct search *search, const char *name)
{
	offer_cached_as(search, &search->id, name);
}

static void offer_by_id(struct search *search, const char *root, const char *suffix)
{
	struct build_id_text id = build_id_text(&search->id);
	if (search->id.size)
		offer(search, "%s/usr/lib/debug/.build-id/%.2s/%s%s", root, id.hex, id.hex + 2,
		      suffix);
}

static void offer_download(struct search *search, enum download what)
{
	const struct binary *binary = search->binary;
	if (search->found || binary->options->offline)
		return;
	AUTO_FREE char *path = debuginfod_download(binary->options->supply, what, &search->id,
						   binary->origin.path);
	if (path)
		offer(search, "%s", path);
}

static struct elf_file *conclude(struct search *search)
{
	struct elf_file *file = search->found ?: STEAL(search->second_best);
	elf_file_drop(&search->second_best);
	if (file)
		binary_note_file(search->binary, search->key, file->blob);
	free(search->key);
	return file;
}

bool kernel_is_running(const struct binary *kernel)
{
	struct build_id running;
	if (kernel->origin.build_id.size && build_id_of_kernel(&running))
		return build_id_same(&running, &kernel->origin.build_id);
	return binary_recorded_on_this_release(kernel);
}

struct build_id kernel_build_id(const struct binary *kernel)
{
	struct build_id id = kernel->origin.build_id;
	if (!id.size && kernel_is_running(kernel))
		build_id_of_kernel(&id);
	return id;
}

static void offer_installed_kernels(struct search *search)
{
	static const char *const places[][2] = {
		{ "/usr/lib/debug/boot/vmlinux-", "" },
		{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ "/boot/vmlinux-", "" },
	};
	const char *release = search->binary->origin.os_release;
	for (size_t i = 0; release && i < ARRAY_LEN(places); i++)
		offer(search, "%s%s%s%s", symfs(search), places[i][0], release, places[i][1]);
}

static void search_kernel(struct search *search)
{
	const char *named = search->binary->options->vmlinux;
	if (named) {
		offer(search, "%s", named);
		if (search->saw_another_build)
			notice("ignoring '%s': its build id is not the recorded kernel's, %s",
			       named, build_id_text(&search->id).hex);
		else if (!search->found)
			notice("ignoring '%s': %s", named,
			       search->error == ENOEXEC ? "--vmlinux needs an uncompressed ELF file"
							: strerror(search->error));
	}
	offer_bundled(search);
	search->id = kernel_build_id(search->binary);
	if (!search->id.size)
		return;
	offer_cached(search, "elf");
	offer_by_id(search, symfs(search), ".debug");
	offer_installed_kernels(search);
	offer_download(search, DOWNLOAD_DEBUG_FILE);
}

static void search_vdso(struct search *search)
{
	offer_bundled(search);
	size_t size;
	const void *running = running_vdso(&size);
	if (!search->found && running &&
	    (search->id.size || binary_recorded_on_this_release(search->binary)))
		judge(search, (struct blob){ xmemdup(running, size), size, BLOB_HEAP }, nullptr);
	offer_cached(search, "vdso");
	if (!search->found)
		binary_set_trouble(search->binary,
				   "the vdso is another kernel's: run 'perch archive' where it was "
				   "recorded");
}

static void explain_missing(const struct search *search, int error)
{
	struct binary *binary = search->binary;
	const char *cure =
		binary_recorded_elsewhere(binary)
			? "run 'perch archive' where it was recorded, or use --symfs"
			: "point --symfs at the recorded file, or record again without -N";
	if (search->saw_another_build)
		binary_set_trouble(binary, "'%s' is not the build that was recorded: %s",
				   binary->origin.path, cure);
	else if (error == ENOEXEC)
		binary_set_trouble(binary, "'%s' is not an ELF file", binary->origin.path);
	else
		binary_set_trouble(binary, "cannot read '%s' (%s): %s", binary->origin.path,
				   strerror(error), cure);
}

/* What a live process has mapped under the recorded name, even if that name is gone. */
static void offer_mapped_files(struct search *search)
{
	const struct binary_origin *origin = &search->binary->origin;
	if (search->found)
		return;
	AUTO_FREE char *maps = file_read_string("/proc/%u/maps", origin->pid);
	if (!maps)
		return;
	offer(search, "/proc/%u/exe", origin->pid);
	for (char *rest = maps, *line; !search->found && (line = strsep(&rest, "\n"));) {
		const char *path = strchr(line, '/');
		unsigned long long start, end;
		if (path && starts_with(path, origin->path) &&
		    sscanf(line, "%llx-%llx", &start, &end) == 2)
			offer(search, "/proc/%u/map_files/%llx-%llx", origin->pid, start, end);
	}
}

static void search_mapped(struct search *search)
{
	const struct binary *binary = search->binary;
	const struct binary_origin *origin = &binary->origin;
	offer_bundled(search);
	offer_cached_as(search, binary_identity(origin), "elf");
	/* With no build id to check, a module's file is trusted only if its kernel is. */
	if (origin->kind == BINARY_MODULE && !search->id.size && !binary->options->symfs &&
	    !(origin->kernel && kernel_is_running(origin->kernel)))
		return;
	search->checks_digest = origin->digest.size && !binary->options->symfs;
	search->checks_inode = !binary_identity(origin)->size && origin->inode &&
			       !binary->options->symfs && binary_recorded_here(binary);
	search->error = ENOENT;
	if (origin->path[0] == '/')
		offer(search, "%s%s", symfs(search), origin->path);
	int error = search->error;
	/* Nothing shows that a copy with more symbols is the same build, so the user vouches for
	 * it. */
	if (search->found && origin->digest.size && !search->checks_digest && search->found->path &&
	    !has_recorded_digest(search, search->found->blob))
		notice("'%s' is not the recorded file; its names are right only if it is the same "
		       "build before stripping",
		       search->found->path);
	if (origin->kind == BINARY_ELF &&
	    (search->id.size || search->checks_digest || search->checks_inode)) {
		/* The process may be alive, in another mount namespace or with a deleted file. */
		offer(search, "/proc/%u/root%s", origin->pid, origin->path);
		bool saw_another_build = search->saw_another_build;
		offer_mapped_files(search);
		search->saw_another_build = saw_another_build;
	}
	/* A module's symbols need no program headers, so its debug file will do. */
	offer_by_id(search, symfs(search), origin->kind == BINARY_MODULE ? ".debug" : "");
	if (origin->kind == BINARY_ELF)
		offer_download(search, DOWNLOAD_EXECUTABLE);
	if (!search->found && origin->kind == BINARY_ELF)
		explain_missing(search, error);
}

static struct elf_file *find_main(struct binary *binary)
{
	const struct binary_origin *origin = &binary->origin;
	struct search search = { binary, file_key(binary_identity(origin), origin->path, "elf"),
				 origin->build_id };
	if (origin->kind == BINARY_KERNEL)
		search_kernel(&search);
	else if (origin->kind == BINARY_VDSO)
		search_vdso(&search);
	else if (origin->kind == BINARY_ELF || origin->kind == BINARY_MODULE)
		search_mapped(&search);
	return conclude(&search);
}

DEFINE_BINARY_PART(main_part, struct elf_file, find_main, elf_file_destroy)

struct elf_file *binary_main_file(struct binary *binary)
{
	return main_part(binary);
}

static int directory_length(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash - path : 0;
}

static void offer_debuglink(struct search *search, const struct elf_file *main, const char *root)
{
	struct cursor link = elf_file_read_named(main, ".gnu_debuglink");
	const char *name = cursor_string(&link);
	cursor_take(&link, -(strlen(name) + 1) % 4, 1);
	search->crc = cursor_u32(&link);
	if (link.overrun)
		return;
	search->checks_crc = !search->id.size;
	const char *path = search->binary->origin.path;
	int length = directory_length(path);
	offer(search, "%s%.*s/%s", root, length, path, name);
	offer(search, "%s%.*s/.debug/%s", root, length, path, name);
	offer(search, "%s/usr/lib/debug%.*s/%s", root, length, path, name);
	search->checks_crc = false;
}

static void offer_debug_files(struct search *search, const struct elf_file *main, const char *root)
{
	offer_by_id(search, root, ".debug");
	offer_debuglink(search, main, root);
	if (!search->id.size)
		return;
	const char *path = search->binary->origin.path;
	offer(search, "%s/usr/lib/debug%s.debug", root, path);
	offer(search, "%s/usr/lib/debug%s", root, path);
}

static struct elf_file *find_debug(struct binary *binary)
{
	const struct elf_file *main = binary_main_file(binary);
	const struct binary_origin *origin = &binary->origin;
	struct search search = { binary,
				 file_key(main->build_id.size ? &main->build_id : &origin->digest,
					  origin->path, "debug"),
				 main->build_id, .wants_dwarf = true };
	offer_bundled(&search);
	offer_cached(&search, "debug");
	offer_debug_files(&search, main, symfs(&search));
	if (search.id.size && origin->kind == BINARY_ELF) {
		/* The cached copy may have been stripped, and the original not. */
		offer(&search, "%s%s", symfs(&search), origin->path);
		AUTO_FREE char *process_root = xasprintf("/proc/%u/root", origin->pid);
		if (!search.found && !access(process_root, X_OK))
			offer_debug_files(&search, main, process_root);
	}
	if (search.id.size && origin->kind == BINARY_KERNEL)
		offer_installed_kernels(&search);
	offer_download(&search, DOWNLOAD_DEBUG_FILE);
	return conclude(&search);
}

DEFINE_BINARY_PART(debug_part, struct elf_file, find_debug, elf_file_destroy)

struct elf_file *binary_debug_file(struct binary *binary)
{
	struct elf_file *main = binary_main_file(binary);
	return !main || main->has_dwarf ? main : debug_part(binary);
}

static void offer_beside(struct search *search, const char *neighbour, const char *name)
{
	AUTO_FREE char *real = neighbour ? realpath(neighbour, nullptr) : nullptr;
	if (real)
		offer(search, "%.*s/%s", directory_length(real), real, name);
}

static struct elf_file *find_alt(struct binary *binary)
{
	const struct elf_file *debug = binary_debug_file(binary);
	struct cursor link = elf_file_read_named(debug, ".gnu_debugaltlink");
	const char *name = cursor_string(&link);
	if (!link.left)
		return nullptr;
	struct search search = { binary, .id.size = MIN(link.left, sizeof(search.id.bytes)) };
	memcpy(search.id.bytes, link.at, search.id.size);
	search.key = file_key(&search.id, name, "debug");

	offer_bundled(&search);
	if (name[0] == '/') {
		offer(&search, "%s%s", symfs(&search), name);
	} else {
		const char *path = binary->origin.path;
		offer_beside(&search, debug->path, name);
		offer(&search, "%s%.*s/%s", symfs(&search), directory_length(path), path, name);
	}
	offer_by_id(&search, symfs(&search), ".debug");
	offer_download(&search, DOWNLOAD_DEBUG_FILE);
	return conclude(&search);
}

DEFINE_BINARY_PART(alt_part, struct elf_file, find_alt, elf_file_destroy)

struct elf_file *binary_alt_file(struct binary *binary)
{
	return alt_part(binary);
}
