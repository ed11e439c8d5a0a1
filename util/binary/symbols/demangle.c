#include "util/binary/symbols/demangle.h"

#include <setjmp.h>

/* The rest of libiberty has other functions with the names of ours. */
#define LIBIBERTY_H
#include <libiberty/demangle.h>

#include "util/base/keymap.h"
#include "util/base/text.h"
#include "util/binary/internal.h"
#include "util/binary/part.h"

enum {
	/* Back-references let a short name stand for gigabytes. */
	LONGEST_NAME = 256 * 1024,
	PIECE_SIZE = 512,
};

struct demangled_names {
	pthread_mutex_t lock;
	struct keymap known; /* the address of a mangled name -> its id */
	string_vec names;    /* by id */
	struct arena arena;
};

struct output {
	struct text *text;
	jmp_buf too_long;
};

static void add_piece(const char *piece, size_t length, void *context)
{
	struct output *output = context;
	if (output->text->len + length > LONGEST_NAME)
		longjmp(output->too_long, 1);
	text_add(output->text, piece, length);
}

static bool demangle_into(const char *mangled, struct text *text)
{
	struct output output = { text };
	if (setjmp(output.too_long))
		return false;
	/* Rust's older scheme is also valid C++, so it is tried first. */
	if (rust_demangle_callback(mangled, DMGL_NO_OPTS, add_piece, &output))
		return true;
	text->len = 0;
	return cplus_demangle_v3_callback(mangled, DMGL_NO_OPTS, add_piece, &output);
}

static struct demangled_names *create_names(struct binary *binary)
{
	struct demangled_names *names = xcalloc(1, sizeof(*names));
	names->known = KEYMAP(1, 0);
	return names;
}

static void destroy_names(struct demangled_names *names)
{
	keymap_release(&names->known);
	vec_release(&names->names);
	arena_release(&names->arena);
	free(names);
}

DEFINE_BINARY_PART(names_part, struct demangled_names, create_names, destroy_names)

static const char *recall(struct demangled_names *names, const char *name)
{
	HOLD(&names->lock);
	uint32_t id = keymap_find(&names->known, KEY((uintptr_t)name));
	return id == KEYMAP_ABSENT ? nullptr : names->names.at[id];
}

static const char *remember(struct demangled_names *names, const char *name, const char *readable)
{
	HOLD(&names->lock);
	uint32_t id = keymap_add(&names->known, KEY((uintptr_t)name));
	if (id == names->names.len)
		vec_push(&names->names, readable ? arena_strdup(&names->arena, readable) : name);
	return names->names.at[id];
}

/* The file from which the name should be copied, or null. */
static const struct blob *file_of(const struct binary *binary, const char *name)
{
	const struct blob *file = binary->many_names;
	return file && (uintptr_t)name - (uintptr_t)file->bytes < file->size ? file : nullptr;
}

static void copy_name(const struct blob *file, const char *name, struct text *text)
{
	uint64_t offset = (const uint8_t *)name - file->bytes;
	for (size_t length = PIECE_SIZE; length == PIECE_SIZE; text->len += length) {
		vec_reserve(text, PIECE_SIZE);
		char *piece = text->at + text->len;
		length = strnlen(piece, blob_copy(*file, offset + text->len, PIECE_SIZE, piece));
	}
}

static bool wants_demangling(const struct binary *binary, const char *name)
{
	/* The demanglers would also read a C name such as "rx" as a type. */
	return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R') &&
	       !binary->options->no_demangle;
}

static bool demangle(const char *name, struct text *text)
{
	const char *suffix = strchrnul(name, '@'); /* @plt, or a version */
	AUTO_FREE char *mangled = xstrndup(name, suffix - name);
	if (!demangle_into(mangled, text))
		return false;
	text_puts(text, suffix);
	return true;
}

const char *binary_demangle(struct binary *binary, const char *name)
{
	const struct blob *file = file_of(binary, name);
	if (!file && !wants_demangling(binary, name))
		return name;
	struct demangled_names *names = names_part(binary);
	const char *known = recall(names, name);
	if (known)
		return known;

	AUTO_TEXT struct text copy = {};
	if (file)
		copy_name(file, name, &copy);
	const char *raw = file ? text_string(&copy) : name;
	AUTO_TEXT struct text text = {};
	if (wants_demangling(binary, raw) && demangle(raw, &text))
		return remember(names, name, text_string(&text));
	return remember(names, name, file ? raw : nullptr);
}
