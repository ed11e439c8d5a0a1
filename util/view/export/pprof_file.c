#include "util/view/export/pprof_file.h"

#include <errno.h>

struct error *pprof_file_open(struct pprof_file *file, FILE *out)
{
	/* The fastest level: a server that stores profiles packs them again. */
	*file = (struct pprof_file){ gzdopen(dup(fileno(out)), "wb1") };
	if (!file->stream)
		return error_errno(errno, "cannot write the output");
	strtab_add(&file->strings, "");
	return nullptr;
}

int64_t pprof_file_string(struct pprof_file *file, const char *name)
{
	file->scratch.len = 0;
	text_add_name(&file->scratch, name ?: "");
	return strtab_add(&file->strings, text_string(&file->scratch));
}

void pprof_file_add(struct pprof_file *file, const Pprof__Profile *part)
{
	file->scratch.len = 0;
	vec_reserve(&file->scratch, pprof__profile__get_packed_size(part) + 1);
	size_t size = pprof__profile__pack(part, (uint8_t *)file->scratch.at);
	gzfwrite(file->scratch.at, 1, size, file->stream);
}

struct error *pprof_file_finish(struct pprof_file *file)
{
	Pprof__Profile part = PPROF__PROFILE__INIT;
	part.strings = (char **)file->strings.strings.at;
	part.n_strings = file->strings.strings.len;
	pprof_file_add(file, &part);
	int status;
	gzerror(file->stream, &status);
	if (gzclose(STEAL(file->stream)) != Z_OK || status != Z_OK)
		return error_errno(errno, "cannot write the output");
	return nullptr;
}

void pprof_file_release(struct pprof_file *file)
{
	if (file->stream)
		gzclose(file->stream);
	strtab_release(&file->strings);
	text_release(&file->scratch);
}
