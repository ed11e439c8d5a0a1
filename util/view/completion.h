/* Shell completion, written from the option tables. */
#pragma once

#include "util/base/options.h"

struct completed_command {
	const char *name; /* one word or two */
	const struct option_spec *options;
	const char *operands; /* completed if they are words such as "a|b"; may be null */
	bool runs_program;
};

/* A two-word command must come before the one that is its first word. */
void completion_bash(const struct completed_command *commands, size_t count, struct text *script);
void completion_zsh(const struct completed_command *commands, size_t count, struct text *script);
