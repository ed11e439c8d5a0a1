/*
 * A bundle is a perf.data with more files after its end, which perch reads in place and perf
 * ignores. Nothing is ever unpacked, so a name in a bundle is only a key.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/vec.h"
#include "util/binary/files/blob.h"

struct bundle_file {
	const char *key;
	struct blob blob;
};
typedef VEC(struct bundle_file) bundle_file_vec;

struct bundle;

/* Gives null, and no error, if the path is anything but a bundle. */
struct error *bundle_open(const char *path, struct bundle **ret);
void bundle_close(struct bundle *bundle);
DEFINE_DROP(bundle, bundle_close)

/* The bytes are borrowed from the bundle, which may be null. */
bool bundle_find(const struct bundle *bundle, const char *key, struct blob *ret);
/* What the bundle was made from. */
struct blob bundle_recording(const struct bundle *bundle);

/* Of files with the same key, only the first is written. `*written` is their number. */
struct error *bundle_write(int fd, struct blob recording, const bundle_file_vec *files,
			   size_t *written);
