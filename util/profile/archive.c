#include "util/profile/archive.h"

#include <sys/stat.h>

#include "util/binary/needs.h"
#include "util/data/branch.h"
#include "util/data/write/output.h"
#include "util/profile/stack.h"

enum use {
	USE_NONE,
	USE_DATA, /* any file may be mapped for its data, so its absence is not news */
	USE_CODE,
};

struct user {
	struct stack_reader *stacks;
	VEC(uint8_t) uses; /* by dso */
	WORKER_PADDING;
};

typedef VEC(struct user) user_vec;

static void users_release(user_vec *users)
{
	vec_for_each(user, users) {
		stack_reader_destroy(user->stacks);
		vec_release(&user->uses);
	}
	vec_release(users);
}

static void note_use(struct user *user, struct scanner *scanner, uint64_t address,
		     unsigned int mode, enum use use)
{
	uint32_t dso = scanner_place(scanner, address, mode).dso;
	vec_resize(&user->uses, MAX(user->uses.len, dso + 1));
	user->uses.at[dso] = MAX(user->uses.at[dso], use);
}

static void visit_sample(void *context, struct scanner *scanner, const struct sample *sample)
{
	struct user *user = &((user_vec *)context)->at[scanner->worker];
	note_use(user, scanner, sample->ip, sample_mode(sample), USE_CODE);
	struct stack stack = stack_read(user->stacks, scanner, sample, UINT16_MAX);
	for (uint32_t i = 0; i < stack.depth; i++)
		note_use(user, scanner, stack.frames[i].address, stack.frames[i].mode, USE_CODE);
	for (uint32_t i = 0; i < branch_count(sample); i++) {
		uint64_t from = branch_from(sample, i), to = branch_to(sample, i);
		note_use(user, scanner, from, address_mode(from), USE_CODE);
		note_use(user, scanner, to, address_mode(to), USE_CODE);
	}
	if (sample->addr)
		note_use(user, scanner, sample->addr, address_mode(sample->addr), USE_DATA);
}

static enum use use_of(const user_vec *users, uint32_t dso)
{
	enum use use = USE_NONE;
	vec_for_each(user, users)
		if (dso < user->uses.len)
			use = MAX(use, user->uses.at[dso]);
	return use;
}

static void find_files(const struct dso *dso, enum use use)
{
	if (!use || dso->kind == BINARY_NONE)
		return;
	bool found = binary_find_files(dso->binary);
	if (use == USE_CODE && !found)
		notice("no names for %s: %s", dso->name,
		       binary_trouble(dso->binary) ?: "not found");
	if (found && binary_has_split_dwarf(dso->binary))
		notice("the .dwo files of '%s' are left out: for inlines and types, copy them to "
		       "the same paths",
		       dso->path);
}

static struct error *gather_files(struct profile *profile, bundle_file_vec *files)
{
	AUTO(users_release) user_vec users = {};
	for (unsigned int i = workers_count(); i; i--)
		vec_push(&users, (struct user){ stack_reader_create() });
	TRY(profile_scan(profile, &(struct visitor){ &users, visit_sample }));

	const struct dsos *dsos = &profile->machine->dsos;
	for (uint32_t id = 0; id < dsos->len; id++)
		find_files(&dsos->at[id], use_of(&users, id));
	/* Only now, since a module may have made the kernel open a file. */
	vec_for_each(dso, dsos)
		binary_list_files(dso->binary, files);
	return nullptr;
}

static struct error *map_recording(const struct profile *profile, struct blob *ret)
{
	const char *path = profile->recording->path;
	/* A reader must be able to tell where the recording ends, so as to leave what follows
	 * alone. */
	if (!strcmp(path, "-") || !profile->recording->header.data_size || !blob_open(path, ret))
		return error_format("cannot pack '%s', which is a pipe, a directory or unfinished: "
				    "record with '-o FILE'",
				    path);
	return nullptr;
}

static struct error *write_whole(const char *path, struct blob recording,
				 const bundle_file_vec *files, struct archive_totals *ret)
{
	struct stat old;
	if (!strcmp(path, "-") || (!stat(path, &old) && !S_ISREG(old.st_mode)))
		return error_format(
			"cannot write '%s': it is not a regular file; name another with -o", path);
	AUTO(output_close) struct output output;
	TRY(output_open(&output, path, -1));
	TRY(error_wrap(bundle_write(output.fd, recording, files, &ret->files), "cannot write '%s'",
		       path));
	ret->bytes = MAX(lseek(output.fd, 0, SEEK_CUR), 0);
	return output_replace(&output);
}

struct error *archive_write(struct profile *profile, const char *path, struct archive_totals *ret)
{
	AUTO(blob_release) struct blob input = {};
	TRY(map_recording(profile, &input));
	AUTO(bundle_drop) struct bundle *packed = nullptr;
	TRY(bundle_open(profile->recording->path, &packed));
	AUTO_VEC bundle_file_vec files = {};
	TRY(gather_files(profile, &files));
	if (profile->recording->totals.damage)
		return error_format("cannot pack '%s', which is damaged: record again",
				    profile->recording->path);
	return write_whole(path, packed ? bundle_recording(packed) : input, &files, ret);
}
