#include "util/binary/identity.h"

#include <link.h>
#include <sys/auxv.h>

#include "util/base/file.h"
#include "util/binary/files/elf_file.h"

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
