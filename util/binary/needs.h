/* What another machine needs in order to know all that this one does about a binary. */
#pragma once

#include "util/binary/binary.h"
#include "util/binary/bundle.h"

/* Finds every file of the binary now. False if it has no names. */
bool binary_find_files(struct binary *binary);
/* Appends the files found so far, which last as long as the binary. */
void binary_list_files(struct binary *binary, bundle_file_vec *files);
/* Whether some of its DWARF is in .dwo files, which are found only by their own paths. */
bool binary_has_split_dwarf(struct binary *binary);
