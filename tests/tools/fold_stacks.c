/* usage: fold_stacks FILE. Prints each sample's user frames, outermost first, after why it is cut.
 */
#include "util/profile/stack.h"

static void add_frame(struct text *line, struct scanner *scanner, const struct frame *frame)
{
	struct place place = scanner_place(scanner, frame->address - frame->is_return, frame->mode);
	const struct dso *dso = machine_dso(scanner->profile->machine, place.dso);
	const struct symbol *symbol = binary_symbol(dso->binary, place.offset);
	text_putc(line, ';');
	text_add_name(line, dso->kind == BINARY_JIT && !symbol ? "[jit]"
			    : symbol && dso->kind != BINARY_VDSO
				    ? binary_symbol_name(dso->binary, symbol)
				    : dso->name);
}

static void print_stack(void *context, struct scanner *scanner, const struct sample *sample)
{
	static const char *const cuts[] = { "whole", "cut-copy", "cut-rule", "cut-binary",
					    "cut-depth" };
	struct stack stack = stack_read(context, scanner, sample, UINT32_MAX);
	AUTO_TEXT struct text line = {};
	text_puts(&line, cuts[stack.cut]);
	for (uint32_t i = stack.depth; i-- && stack.frames[i].mode == PERF_RECORD_MISC_USER;)
		add_frame(&line, scanner, &stack.frames[i]);
	puts(text_string(&line));
}

static struct error *fold(const char *path, struct stack_reader *reader)
{
	AUTO(profile_drop) struct profile *profile = nullptr;
	TRY(profile_open(&(struct profile_options){ .input = path, .force = true }, &profile));
	return profile_scan(profile, &(struct visitor){ .context = reader, .sample = print_stack });
}

int main(int argc, char **argv)
{
	setenv("PERCH_THREADS", "1", true);
	struct stack_reader *reader = stack_reader_create();
	AUTO(error_drop) struct error *error = fold(argv[1], reader);
	stack_reader_destroy(reader);
	if (error)
		notice("%s", error->message);
	return error != nullptr;
}
