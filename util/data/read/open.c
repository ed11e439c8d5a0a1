/* Opens a recording: tells its kind from the first bytes, and reads its header. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "arch/arm64/spe/decode.h"
#include "arch/arm64/spe/info.h"
#include "util/data/aux_records.h"
#include "util/data/read/reader.h"
#include "util/data/record_build.h"

enum {
	PIPE_HEADER_SIZE = 16,
	HEADER_SIZE_WITHOUT_FEATURES = 72,
	SECTION_SIZE = 16,
};

struct section {
	uint64_t offset, size;
};

static struct section take_section(struct cursor *c)
{
	uint64_t offset = cursor_u64(c);
	return (struct section){ offset, cursor_u64(c) };
}

static struct cursor section_in(struct cursor file, struct section section)
{
	cursor_take(&file, section.offset, 1);
	return cursor_split(&file, section.size);
}

static struct error *read_events(struct reader *reader, struct cursor file, struct section table,
				 uint64_t entry_size)
{
	struct cursor entries = section_in(file, table);

	if (entries.overrun)
		return error_format("it is cut short before the end of its list of events");
	if (entry_size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE)
		return error_format("its header is damaged: events cannot take %" PRIu64
				    " bytes each",
				    entry_size);
	/* Lists of ids that overlap could otherwise multiply the file's size. */
	for (uint64_t id_bytes = 0; entries.left >= entry_size;) {
		struct cursor attr = cursor_split(&entries, entry_size - SECTION_SIZE);
		struct cursor ids = section_in(file, take_section(&entries));
		id_bytes += ids.left;
		if (id_bytes > file.left)
			return error_format("its header is damaged: the events' ids overlap");
		TRY(reader_add_event(reader, attr, ids));
	}
	return NULL;
}

static void take_feature_bits(struct cursor *header, uint64_t *bits)
{
	for (size_t i = 0; i < FEATURE_BITS / 64; i++)
		bits[i] = cursor_u64(header);
	/* The bitmap is made of longs. Those of a 32-bit writer have just been swapped in pairs. */
	if (header->swap && !feature_bit(bits, FEATURE_HOSTNAME) &&
	    feature_bit(bits, FEATURE_HOSTNAME + 32))
		for (size_t i = 0; i < FEATURE_BITS / 64; i++)
			bits[i] = bits[i] << 32 | bits[i] >> 32;
}

static void read_features(struct recording *recording, struct cursor file, struct cursor header,
			  uint64_t table_offset)
{
	uint64_t bits[FEATURE_BITS / 64];
	struct cursor table = file;

	take_feature_bits(&header, bits);
	cursor_take(&table, table_offset, 1);
	for (unsigned int feature = 0; feature < FEATURE_BITS; feature++) {
		if (!feature_bit(bits, feature))
			continue;
		struct cursor section = section_in(file, take_section(&table));
		section.overrun |= table.overrun;
		feature_parse(recording, feature, section);
	}
}

static struct error *read_file_header(struct recording *recording, struct source *source)
{
	struct reader *reader = recording->reader;
	struct cursor file = cursor_over(source->map, source->map_size);
	file.swap = recording->header.swapped;

	struct cursor header = file;
	cursor_u64(&header); /* the magic number */
	uint64_t header_size = cursor_u64(&header), entry_size = cursor_u64(&header);
	struct section events = take_section(&header), data = take_section(&header);
	take_section(&header); /* event types, which perf has long left empty */
	if (header.overrun || header_size < HEADER_SIZE_WITHOUT_FEATURES)
		return error_format("its header is cut short");
	TRY(read_events(reader, file, events, entry_size));
	if (data.offset < HEADER_SIZE_WITHOUT_FEATURES || data.offset > file.left)
		return error_format("its data should start at offset %" PRIu64
				    ", but the file has %zu bytes",
				    data.offset, file.left);
	recording_settle(recording);

	recording->header.data_offset = source->start = data.offset;
	recording->header.data_size = data.size;
	if (!data.size)
		reader->unfinished =
			"the recorder did not finish, so the header's data size is still 0";
	else if (data.size > file.left - data.offset)
		reader->unfinished = "the file is shorter than its header says";
	else
		source->end = data.offset + data.size;
	if (!reader->unfinished && header_size > HEADER_SIZE_WITHOUT_FEATURES &&
	    recording->events.len)
		read_features(recording, file, header, source->end);
	return NULL;
}

static bool recognise_magic(struct recording_header *header, const uint8_t *bytes)
{
	header->swapped = !memcmp(bytes, "2ELIFREP", 8);
	header->version = header->swapped || !memcmp(bytes, "PERFILE2", 8);
	return header->version || !memcmp(bytes, "PERFFILE", 8);
}

/* A bare SPE buffer becomes a piped recording, with the least that makes it readable. */
static struct error *wrap_raw_trace(struct recording *recording, struct source *source)
{
	enum {
		SPE_PMU_TYPE = 8,

		JUDGED_BYTES = 64 << 10
	};

	TRY(source_want(source, JUDGED_BYTES));
	if (!spe_is_raw_buffer(source->window.at, source->window.left))
		return error_format("it is not a perf.data file");
	TRY(source_want(source, UINT64_MAX));

	struct perf_event_attr attr = {
		.type = SPE_PMU_TYPE,
		.size = sizeof(attr),
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID,
	};
	AUTO_TEXT struct text head = { 0 };
	text_puts(&head, "PERFILE2");
	put_u64(&head, PIPE_HEADER_SIZE);
	size_t start = record_begin(&head, RECORD_HEADER_ATTR, 0);
	text_add(&head, &attr, sizeof(attr));
	record_end(&head, start, NULL);
	start = record_begin(&head, RECORD_EVENT_UPDATE, 0);
	text_add(&head, (uint64_t[]){ EVENT_UPDATE_NAME, 0 }, 16);
	text_add(&head, "arm_spe", 8);
	record_end(&head, start, NULL);
	start = record_begin(&head, RECORD_AUXTRACE_INFO, 0);
	text_add(&head, (uint64_t[]){ AUXTRACE_ARM_SPE, SPE_PMU_TYPE, 0 }, 24);
	record_end(&head, start, NULL);
	struct auxtrace_record trace = {
		{ RECORD_AUXTRACE, 0, sizeof(trace) },
		source->window.left,
		.tid = SAMPLE_NO_ID,
		.cpu = SAMPLE_NO_ID,
	};
	text_add(&head, &trace, sizeof(trace));

	recording->features.machine = arch_arm64.machine;
	features_set(&recording->features, FEATURE_ARCH);
	return source_spool(source, head.at, head.len);
}

static struct error *read_header(struct recording *recording, struct source *source)
{
	struct recording_header *header = &recording->header;

	TRY(source_want(source, PIPE_HEADER_SIZE));
	if (!source->window.left)
		return error_format("it is empty");
	if (source->window.left < 8 || !recognise_magic(header, source->window.at)) {
		TRY(wrap_raw_trace(recording, source));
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
			TRY(source_spool(source, NULL, 0));
		TRY(read_file_header(recording, source));
	}
	source->copied = header->swapped;
	recording->repeatable = source->map;
	if (source->map)
		source_rewind(source);
	return NULL;
}

static struct error *add_source(struct reader *reader, int fd)
{
	return source_open(vec_push(&reader->sources, (struct source){ 0 }), fd, &reader->pool);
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
		return NULL;
	}
	source->copied = recording->header.swapped;
	source_rewind(source);
	return NULL;
}

/* The files that `record --threads` writes beside `data`. A copy may lack the empty ones. */
static struct error *add_directory(struct recording *recording, int directory)
{
	AUTO_FREE struct dirent **parts = NULL;
	int count = scandirat(directory, ".", &parts, is_part, versionsort);
	if (count < 0)
		return error_errno(errno, "cannot list it");
	struct error *error = NULL;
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
		return NULL;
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
	return NULL;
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
