/* The raw dump, -D: every record's bytes and fields, in the order of the file. */
#pragma once

#include "util/profile/profile.h"

/* The options that a dump obeys. */
#define DUMP_OPTIONS "input force time cpu pid tid"

/* Opens the recording itself. The options' filters apply to the kernel's records. */
struct error *dump_recording(const struct profile_options *options, FILE *stream);
