#include "util/binary/identity.h"

#include <inttypes.h>
#include <link.h>
#include <linux/fs.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "util/base/file.h"
#include "util/binary/files/elf_file.h"
#include "util/data/features.h"

enum {
	DIGEST_STEP = 1 << 16,
};

bool build_id_in_notes(const void *notes, size_t size, bool swap, struct build_id *ret)
{
	struct cursor c = cursor_over(notes, size);
	c.swap = swap;
	while (c.left) {
		uint64_t name_size = cursor_u32(&c), id_size = cursor_u32(&c);
		uint32_t type = cursor_u32(&c);
		const uint8_t *name = cursor_take(&c, roundup(name_size, 4), 1);
		const uint8_t *id = cursor_take(&c, id_size, 1);
		if (!c.overrun && type == NT_GNU_BUILD_ID && id_size &&
		    name_size == sizeof(ELF_NOTE_GNU) && !memcmp(name, ELF_NOTE_GNU, name_size)) {
			*ret = (struct build_id){ .size = MIN(id_size, sizeof(ret->bytes)) };
			memcpy(ret->bytes, id, ret->size);
			return true;
		}
		cursor_take(&c, -id_size % 4, 1);
	}
	return false;
}

static bool build_id_of_blob(struct blob blob, struct build_id *ret)
{
	AUTO(elf_file_drop) struct elf_file *file = elf_file_create(blob, nullptr);
	if (!file || !file->build_id.size)
		return false;
	*ret = file->build_id;
	return true;
}

bool build_id_of_file(int fd, struct build_id *ret)
{
	struct blob blob;
	return blob_map(fd, &blob) && build_id_of_blob(blob, ret);
}

struct build_id digest_of(struct blob blob)
{
	AUTO_FREE uint8_t *bytes = xmalloc(DIGEST_STEP);
	XXH3_state_t state = {};
	XXH3_128bits_reset(&state);
	for (size_t at = 0, got; (got = blob_copy(blob, at, DIGEST_STEP, bytes)); at += got)
		XXH3_128bits_update(&state, bytes, got);
	XXH128_canonical_t hash;
	XXH128_canonicalFromHash(&hash, XXH3_128bits_digest(&state));
	struct build_id digest = { .size = sizeof(hash) };
	memcpy(digest.bytes, &hash, sizeof(hash));
	return digest;
}

bool identity_of_file(int fd, struct build_id *ret, bool *is_digest)
{
	struct blob blob;
	AUTO(elf_file_drop)
	struct elf_file *file = blob_map(fd, &blob) ? elf_file_create(blob, nullptr) : nullptr;
	if (!file)
		return false;
	*is_digest = !file->build_id.size;
	*ret = *is_digest ? digest_of(file->blob) : file->build_id;
	return true;
}

char *digest_name(const char *path, uint64_t inode, uint64_t generation)
{
	return xasprintf(DIGEST_PREFIX "%" PRIu64 " %" PRIu64 "]%s", inode, generation, path);
}

/* Only the low half of an inode number is compared: overlayfs puts its layer in the high half. */
bool file_has_inode(int fd, uint64_t inode, uint64_t generation)
{
	struct stat status;
	long found = 0;
	if (fstat(fd, &status) || (uint32_t)status.st_ino != (uint32_t)inode)
		return false;
	return !generation || ioctl(fd, FS_IOC_GETVERSION, &found) ||
	       (uint32_t)found == (uint32_t)generation;
}

static bool build_id_in_sysfs(const char *name, struct build_id *ret)
{
	AUTO_FREE char *path = xasprintf("%s/%s", sysfs_root(), name);
	AUTO_TEXT struct text notes = {};
	AUTO(error_drop) struct error *error = file_read(path, &notes);
	return !error && build_id_in_notes(notes.at, notes.len, false, ret);
}

bool build_id_of_kernel(struct build_id *ret)
{
	return build_id_in_sysfs("kernel/notes", ret);
}

bool build_id_of_module(const char *name, struct build_id *ret)
{
	AUTO_FREE char *notes = xasprintf("module/%s/notes/.note.gnu.build-id", name);
	return build_id_in_sysfs(notes, ret);
}

const void *running_vdso(size_t *size)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	/* The section headers come last. */
	*size = header ? header->e_shoff + header->e_shnum * header->e_shentsize : 0;
	return header;
}

bool build_id_of_vdso(struct build_id *ret)
{
	size_t size;
	const void *vdso = running_vdso(&size);
	return vdso && build_id_of_blob(blob_borrow(vdso, size), ret);
}

bool build_id_same(const struct build_id *a, const struct build_id *b)
{
	return a->size && b->size && !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

struct build_id_text build_id_text(const struct build_id *id)
{
	static const char digits[] = "0123456789abcdef";
	struct build_id_text text = {};
	for (size_t i = 0; i < MIN(id->size, sizeof(id->bytes)); i++) {
		text.hex[2 * i] = digits[id->bytes[i] >> 4];
		text.hex[2 * i + 1] = digits[id->bytes[i] & 15];
	}
	return text;
}
