#include "util/analysis/annotation/quoter.h"

#include <sys/stat.h>

#include "util/binary/files/search.h"

struct source_trouble {
	const char *path; /* of the first file that has it */
	const char *trouble;
	unsigned int others;
};

static char *source_path(const struct annotation_options *options, const char *path)
{
	if (!options->prefix)
		return xstrdup(path);
	path += strspn(path, "/");
	for (uint64_t i = 0; i < options->prefix_strip && strchr(path, '/'); i++)
		path = strchr(path, '/') + 1;
	return xasprintf("%s/%s", options->prefix, path);
}

static bool is_newer_than_binary(const struct quoter *quoter, const struct source_file *file)
{
	const struct elf_file *elf = binary_main_file(quoter->binary);
	struct stat status;
	return elf && elf->path && !stat(elf->path, &status) && file->modified > status.st_mtime;
}

static void note_source(struct quoter *quoter, const char *path, const char *trouble)
{
	vec_for_each(note, &quoter->troubles) {
		if (!strcmp(note->trouble, trouble)) {
			note->others++;
			return;
		}
	}
	vec_push(&quoter->troubles,
		 (struct source_trouble){ arena_strdup(&quoter->arena, path), trouble });
}

void quoter_add_notes(const struct quoter *quoter, struct text *notes)
{
	vec_for_each(note, &quoter->troubles) {
		text_puts(notes, "source '");
		text_add_name(notes, note->path);
		text_printf(notes, "' %s", note->trouble);
		if (note->others)
			text_printf(notes, " (and %u more)", note->others);
		text_putc(notes, '\n');
	}
}

static const struct source_file *open_source(struct quoter *quoter, const char *recorded)
{
	uint64_t *known = keymap_at(&quoter->files, KEY((uintptr_t)recorded));
	if (*known)
		return (const struct source_file *)(uintptr_t)*known;
	AUTO_FREE char *path = source_path(quoter->options, recorded);
	const struct source_file *file = source_files_get(quoter->sources, path);
	*known = (uintptr_t)file;
	if ((*keymap_at(&quoter->opened, known))++)
		return file;
	if (file->trouble)
		note_source(quoter, path, file->trouble);
	else if (is_newer_than_binary(quoter, file))
		note_source(quoter, path, "is newer than the binary: its lines may not match");
	return file;
}

void quoter_add_line(struct quoter *quoter, const struct source_frame *source, struct text *text)
{
	source_file_add_line(open_source(quoter, source->file), source->line, text);
}

void quoter_release(struct quoter *quoter)
{
	keymap_release(&quoter->files);
	keymap_release(&quoter->opened);
	vec_release(&quoter->troubles);
	arena_release(&quoter->arena);
}
