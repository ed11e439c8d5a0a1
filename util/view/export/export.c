#include "util/view/export/export.h"

#include <errno.h>
#include <libgen.h>
#include <malloc.h>
#include <strings.h>
#include <sys/stat.h>

#include "util/data/write/output.h"

#define ENTRY(...) { __VA_ARGS__ },
static const struct export_format formats[] = { EXPORT_FORMATS(ENTRY) };

static bool has_suffix(const char *path, const char *suffix)
{
	return strlen(path) >= strlen(suffix) &&
	       !strcasecmp(path + strlen(path) - strlen(suffix), suffix);
}

struct error *export_format_find(const char *name, const char *path,
				 const struct export_format **ret)
{
	*ret = formats;
	if (!name && (!path || !strcmp(path, "-")))
		return nullptr;
	AUTO_TEXT struct text names = {};
	for (; *ret < formats + ARRAY_LEN(formats); ++*ret) {
		if (name ? !strcasecmp(name, (*ret)->name) : has_suffix(path, (*ret)->suffix))
			return nullptr;
		text_printf(&names, "%s%s", names.len ? ", " : "", (*ret)->name);
	}
	if (name)
		return error_usage("unknown format '%s'; the formats are %s", name,
				   text_string(&names));
	return error_usage("cannot tell the format from '%s'; give --format one of %s", path,
			   text_string(&names));
}

bool export_wants_event(const struct export_options *options, const char *name)
{
	if (!options->event)
		return true;
	/* Modifiers and terms may be left out. */
	size_t length = strlen(options->event);
	return !strncasecmp(name, options->event, length) && strchr(":/", name[length]);
}

string_vec export_filter(const struct export_options *options, const char *key)
{
	vec_for_each(filter, &options->rows.filters)
		if (!strcmp(filter->key, key))
			return filter->names;
	return (string_vec){};
}

/* Each worker has a heap of its own, and cannot use what lies free in another's. */
void export_end_stage(void)
{
	malloc_trim(0);
}

void text_add_unnamed(struct text *text, const char *dso)
{
	bool bare = *dso != '[';
	text_repeat(text, '[', bare);
	text_add_name(text, dso);
	text_repeat(text, ']', bare);
}

static struct error *check_event(const struct export_options *options,
				 const struct recording *recording)
{
	AUTO_TEXT struct text names = {};
	vec_for_each(event, &recording->events) {
		if ((*event)->internal)
			continue;
		if (export_wants_event(options, (*event)->name))
			return nullptr;
		text_printf(&names, "%s%s", names.len ? ", " : "", (*event)->name);
	}
	return options->event ? error_usage("'%s' has no event '%s'; it has %s", recording->path,
					    options->event, text_string(&names))
			      : nullptr;
}

static bool is_file(const char *path, const struct stat *file)
{
	struct stat other;
	return !stat(path, &other) && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static struct error *check_apart(const char *input, const char *path)
{
	struct stat recording;
	if (strcmp(input, "-") ? stat(input, &recording) : fstat(STDIN_FILENO, &recording))
		return nullptr;
	AUTO_FREE char *copy = xstrdup(path);
	if (is_file(S_ISDIR(recording.st_mode) ? dirname(copy) : path, &recording))
		return error_usage("writing '%s' would change the recording; name another file "
				   "with -o",
				   path);
	return nullptr;
}

/* Unlike a recording, an export can be made again, so the file that it replaces is not kept. */
static struct error *publish(struct output *output, FILE *stream)
{
	if (fflush(stream) || ferror(stream))
		return error_errno(errno, "cannot write '%s'", output->path);
	return output_replace(output);
}

static struct error *write_file(const struct export_format *format, struct profile *profile,
				const struct export_options *options, const char *path)
{
	TRY(check_apart(profile->recording->path, path));
	AUTO(output_close) struct output output;
	TRY(output_open(&output, path, -1));
	AUTO(stream_drop) FILE *stream = fdopen(dup(output.fd), "w");
	if (!stream)
		return error_errno(errno, "cannot write '%s'", path);
	TRY(format->write(profile, options, stream));
	return publish(&output, stream);
}

static void tell_losses(const struct profile *profile)
{
	AUTO_TEXT struct text lines = {};
	profile_describe_losses(profile, &lines);
	for (const char *line = text_string(&lines), *end; (end = strchr(line, '\n'));
	     line = end + 1)
		notice("%.*s", (int)(end - line), line);
}

struct error *export_write(const struct export_format *format, struct profile *profile,
			   const struct export_options *options, const char *path)
{
	TRY(check_event(options, profile->recording));
	if (strcmp(path, "-") != 0)
		TRY(write_file(format, profile, options, path));
	else if (format->form == EXPORT_BINARY && isatty(STDOUT_FILENO))
		return error_usage("will not write %s to a terminal; name a file with -o",
				   format->name);
	else
		TRY(format->write(profile, options, stdout));
	tell_losses(profile);
	return nullptr;
}
