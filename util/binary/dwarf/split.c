#include "util/binary/dwarf/split.h"

static struct elf_file *open_file(const struct unit *skeleton)
{
	const char *name = unit_string(skeleton, skeleton->split_file);
	if (!name)
		return nullptr;
	const char *directory = *name == '/' ? "" : unit_string(skeleton, skeleton->directory);
	AUTO_FREE char *path = xasprintf("%s/%s", directory ?: ".", name);
	struct blob blob;
	return blob_open(path, &blob) ? elf_file_create(blob, path) : nullptr;
}

struct split_unit *split_unit_open(const struct unit *skeleton)
{
	struct elf_file *file = open_file(skeleton);
	if (!file)
		return nullptr;
	AUTO(split_unit_drop) struct split_unit *split = xcalloc(1, sizeof(*split));
	split->file = file;
	split->list.sections = debug_sections_find(file, ".dwo");
	split->list.skeleton = skeleton;
	unit_list_read_all(&split->list);
	vec_for_each(listed, &split->list.units) {
		if ((*listed)->unit.tag && (*listed)->unit.split_id == skeleton->split_id)
			split->unit = *listed;
	}
	if (!split->unit || split->list.is_damaged)
		return nullptr;
	listed_unit_outline(split->unit);
	blob_park(file->blob);
	return STEAL(split);
}

void split_unit_close(struct split_unit *split)
{
	unit_list_release(&split->list);
	elf_file_destroy(split->file);
	free(split);
}
