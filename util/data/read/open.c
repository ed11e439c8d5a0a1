/* Opens a recording, and tells its kind from the first bytes. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "util/data/read/reader.h"

static bool recognise_magic(struct recording_header *header, const uint8_t *bytes)
{
	header->swapped = !memcmp(bytes, "2ELIFREP", 8);
	header->version = header->swapped || !memcmp(bytes, "PERFILE2", 8);
	return header->version || !memcmp(bytes, "PERFFILE", 8);
}

static struct error *read_header(struct recording *recording, struct source *source)
{
	struct recording_header *header = &recording->header;

	TRY(source_want(source, PIPE_HEADER_SIZE));
	if (!source->window.left)
		return error_format("it is empty");
	if (source->window.left < 8 || !recognise_magic(header, source->window.at)) {
		TRY(raw_trace_wrap(recording, source));
		recognise_magic(header, source->window.at);
	}

	struct cursor start = cursor_over(source->window.at + 8, source->window.left - 8);
	start.swap = header->swapped;
	header->piped = cursor_u64(&start) == PIPE_HEADER_SIZE;
	header->modified = source->modified;
	if (header->piped) {
		source->start = PIPE_HEADER_SIZE;
		source_advance(source, PIPE_HEADER_SIZE);
	} else {
		/* A file sent through a pipe: what is needed first comes last. */
		if (!source->map)
			TRY(source_spool(source, nullptr, 0));
		TRY(file_header_read(recording, source));
	}
	source->copied = header->swapped;
	recording->repeatable = source->map;
	if (source->map)
		source_rewind(source);
	return nullptr;
}

static struct error *add_source(struct reader *reader, int fd)
{
	return source_open(vec_push(&reader->sources, (struct source){}), fd, &reader->pool);
}

static int is_part(const struct dirent *entry)
{
	int length = 0;
	return !sscanf(entry->d_name, "data.%*[0-9]%n", &length) && length &&
	       !entry->d_name[length];
}

static struct error *add_part(struct recording *recording, int directory, const char *name)
{
	struct reader *reader = recording->reader;
	int fd = openat(directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return error_errno(errno, "cannot open '%s'", name);
	TRY(error_wrap(add_source(reader, fd), "'%s'", name));
	struct source *source = vec_last(&reader->sources);
	if (!source->map) {
		source_close(source);
		reader->sources.len--;
		return nullptr;
	}
	source->copied = recording->header.swapped;
	source_rewind(source);
	return nullptr;
}

/* The files that `record --threads` writes beside `data`. A copy may lack the empty ones. */
static struct error *add_directory(struct recording *recording, int directory)
{
	AUTO_FREE struct dirent **parts = nullptr;
	int count = scandirat(directory, ".", &parts, is_part, versionsort);
	if (count < 0)
		return error_errno(errno, "cannot list it");
	struct error *error = nullptr;
	for (int i = 0; i < count; i++) {
		error = error ?: add_part(recording, directory, parts[i]->d_name);
		free(parts[i]);
	}
	return error;
}

static bool all_timed(const event_vec *events)
{
	vec_for_each(event, events)
		if (!(*event)->attr.sample_id_all ||
		    !((*event)->attr.sample_type & PERF_SAMPLE_TIME))
			return false;
	return true;
}

static const struct arch *arch_of(const struct features *features)
{
	if (features->elf_machine)
		return arch_by_elf_machine(features->elf_machine);
	return features->machine ? arch_by_name(features->machine) : arch_host();
}

/* Walks far enough to know that something can be read. */
static struct error *check_first_record(struct recording *recording)
{
	struct reader *reader = recording->reader;
	const struct recording_totals *totals = &recording->totals;

	if (!reader->opening_chunks.len && recording->events.len) {
		struct chunk *first;
		TRY(recording_next(recording, &first));
		if (first)
			vec_push(&reader->opening_chunks, first);
	}
	if (reader->opening_chunks.len && recording->events.len)
		return nullptr;
	if (totals->damage)
		return error_format("it has no readable record: at offset %" PRIu64 ", %s",
				    totals->damage_offset, totals->damage);
	return error_format("it has no %s", recording->events.len ? "records" : "events");
}

static struct error *load(struct recording *recording, int fd, int directory)
{
	struct reader *reader = recording->reader;

	TRY(add_source(reader, fd));
	TRY(read_header(recording, reader->sources.at));
	if (directory >= 0)
		TRY(add_directory(recording, directory));
	else if (recording->features.directory_version && !recording->header.piped)
		return error_format(
			"it is only the index of a recording; name the directory that holds it");
	TRY(reader_read_opening(recording));
	recording_settle(recording);
	recording->timed = all_timed(&recording->events);
	recording->arch = arch_of(&recording->features);
	return check_first_record(recording);
}

static struct error *create(int fd, int directory, const char *name, struct recording **ret)
{
	AUTO(recording_drop) struct recording *recording = xcalloc(1, sizeof(*recording));

	recording->path = xstrdup(name);
	recording->reader = xcalloc(1, sizeof(*recording->reader));
	TRY(error_wrap(load(recording, fd, directory), "cannot load '%s'", name));
	*ret = STEAL(recording);
	return nullptr;
}

struct error *recording_open_fd(int fd, const char *name, struct recording **ret)
{
	return create(fd, -1, name, ret);
}

static struct error *open_standard_input(struct recording **ret)
{
	if (isatty(STDIN_FILENO))
		return error_format(
			"standard input is a terminal; pipe a recording into it, or name a file");
	int fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? error_errno(errno, "cannot read standard input") : create(fd, -1, "-", ret);
}

struct error *recording_open(const char *path, bool force, struct recording **ret)
{
	if (!strcmp(path, "-"))
		return open_standard_input(ret);

	AUTO_CLOSE int directory = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	int fd = directory < 0 ? open(path, O_RDONLY | O_CLOEXEC)
			       : openat(directory, "data", O_RDONLY | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT && directory >= 0)
		return error_format("cannot load '%s': it is a directory with no recording in it",
				    path);
	if (fd < 0 && errno == ENOENT && !strcmp(path, "perf.data"))
		return error_format("cannot open 'perf.data': there is none here; run 'perch "
				    "record' first, or name a file with -i");
	if (fd < 0)
		return error_errno(errno, "cannot open '%s'", path);

	struct stat status;
	if (!force && !fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_uid &&
	    status.st_uid != geteuid()) {
		close(fd);
		return error_format("'%s' belongs neither to you nor to root; use -f to read it",
				    path);
	}
	return create(fd, directory, path, ret);
}

void recording_close(struct recording *recording)
{
	struct reader *reader = recording->reader;

	for (size_t i = reader->settled.events.len; i < reader->walked.events.len; i++)
		event_destroy(reader->walked.events.at[i]);
	vec_for_each(event, &recording->events)
		event_destroy(*event);
	vec_for_each(kept, &reader->metadata)
		text_release(&kept->body);
	reader_drop_opening(reader);
	vec_for_each(source, &reader->sources)
		source_close(source);
	storage_pool_release(&reader->pool);
	catalog_release(&reader->settled);
	catalog_release(&reader->walked);
	vec_release(&reader->sources);
	vec_release(&reader->metadata);
	vec_release(&reader->opening_chunks);
	text_release(&reader->split);
	free(reader);
	features_release(&recording->features);
	vec_release(&recording->events);
	free(recording->path);
	free(recording);
}
