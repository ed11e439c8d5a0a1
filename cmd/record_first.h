/* What `mem record`, `c2c record`, `mem -- COMMAND` and `c2c -- COMMAND` share. */
#pragma once

#include "cmd/command.h"
#include "util/capture/mem/source.h"

/* Records the operands' command or the options' target, and sets call->status to the command's. */
struct error *record_accesses(struct invocation *call, struct mem_record_options *options);
/*
 * The same, for a report that follows. With `for_machines`, the command's standard output goes to
 * standard error, to leave the report alone there. `*ret` is the recording's path, or null if the
 * options asked for no recording.
 */
struct error *record_first(struct invocation *call, struct mem_record_options *options,
			   bool for_machines, const char **ret);
