/* `mem record` and `c2c record`. */
#include "cmd/record_first.h"

static struct error *record(struct invocation *call, bool for_sharing)
{
	AUTO_MEM_RECORD_OPTIONS struct mem_record_options options = { .for_sharing = for_sharing };
	TRY(command_parse(call, &options));
	return record_accesses(call, &options);
}

static struct error *run_mem(struct invocation *call)
{
	return record(call, false);
}

static struct error *run_c2c(struct invocation *call)
{
	return record(call, true);
}

const struct command command_mem_record = {
	.name = "mem record",
	.summary = "sample memory accesses, with the best source that the machine has",
	.operands = "[COMMAND...]",
	.runs_program = true,
	.options = mem_record_option_table,
	.run = run_mem,
};

const struct command command_c2c_record = {
	.name = "c2c record",
	.summary = "sample memory accesses, to find contended cache lines",
	.operands = "[COMMAND...]",
	.runs_program = true,
	.options = c2c_record_option_table,
	.run = run_c2c,
};
