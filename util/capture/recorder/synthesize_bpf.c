/* The BPF programs that are loaded already. The kernel announces only new ones. */
#include <linux/bpf.h>
#include <sys/syscall.h>

#include "util/capture/recorder/synthesize.h"

enum {
	MOST_FUNCTIONS = 256, /* the verifier's limit for one program */
};

struct program {
	struct bpf_prog_info info;
	uint64_t starts[MOST_FUNCTIONS];
	uint32_t lengths[MOST_FUNCTIONS];
	uint8_t tags[MOST_FUNCTIONS][BPF_TAG_SIZE];
};

/* The kernel wants every unused byte to be zero, which an initialiser of a union does not give. */
static union bpf_attr *cleared(union bpf_attr *request)
{
	return memset(request, 0, sizeof(*request));
}

static int call_bpf(enum bpf_cmd command, union bpf_attr *request)
{
	return (int)syscall(SYS_bpf, command, request, sizeof(*request));
}

static bool next_program(uint32_t *id)
{
	union bpf_attr request;
	cleared(&request)->start_id = *id;
	if (call_bpf(BPF_PROG_GET_NEXT_ID, &request))
		return false;
	*id = request.next_id;
	return true;
}

static bool describe_program(uint32_t id, struct program *ret)
{
	union bpf_attr request;
	cleared(&request)->prog_id = id;
	AUTO_CLOSE int fd = call_bpf(BPF_PROG_GET_FD_BY_ID, &request);
	memset(ret, 0, sizeof(*ret));
	struct bpf_prog_info *info = &ret->info;
	info->nr_jited_ksyms = info->nr_jited_func_lens = info->nr_prog_tags = MOST_FUNCTIONS;
	info->jited_ksyms = (uintptr_t)ret->starts;
	info->jited_func_lens = (uintptr_t)ret->lengths;
	info->prog_tags = (uintptr_t)ret->tags;
	cleared(&request)->info.bpf_fd = fd;
	request.info.info_len = sizeof(*info);
	request.info.info = (uintptr_t)info;
	return fd >= 0 && !call_bpf(BPF_OBJ_GET_INFO_BY_FD, &request);
}

/* Names are as in kallsyms, but for a program's further functions, which get its name too. */
void synthesize_bpf_programs(struct synthesis *synthesis)
{
	struct program program;
	for (uint32_t id = 0; next_program(&id);) {
		if (!describe_program(id, &program))
			continue;
		for (size_t i = 0; i < MOST_FUNCTIONS && program.starts[i] && program.lengths[i];
		     i++) {
			AUTO_TEXT struct text name = {};
			text_puts(&name, "bpf_prog_");
			for (size_t byte = 0; byte < BPF_TAG_SIZE; byte++)
				text_printf(&name, "%02x", program.tags[i][byte]);
			if (program.info.name[0])
				text_printf(&name, "_%.*s", (int)BPF_OBJ_NAME_LEN,
					    program.info.name);
			struct ksymbol_record function = { .start = program.starts[i],
							   .length = program.lengths[i],
							   .name = text_string(&name) };
			struct record_trailer trailer = synthesis_trailer(synthesis, 0, 0);
			record_add_ksymbol(&synthesis->records, &function, &trailer);
		}
	}
}
