/* Loads a BPF program called "countdown", creates the file `ready`, and runs it for a minute. */
#include <fcntl.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static const struct bpf_insn code[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_K, .imm = 2000 },
		{ BPF_ALU64 | BPF_SUB | BPF_K, .imm = 1 },
		{ BPF_JMP | BPF_JNE | BPF_K, .off = -2 },
		{ BPF_JMP | BPF_EXIT },
	};
	union bpf_attr request;
	memset(&request, 0, sizeof(request));
	request.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	request.insn_cnt = sizeof(code) / sizeof(code[0]);
	request.insns = (uintptr_t)code;
	request.license = (uintptr_t)"GPL";
	strcpy(request.prog_name, "countdown");
	long program = syscall(SYS_bpf, BPF_PROG_LOAD, &request, sizeof(request));
	if (program < 0) {
		perror("cannot load a BPF program");
		return 1;
	}
	/* Any argument only asks whether it loads. */
	if (argc > 1)
		return 0;

	static const char packet[64];
	memset(&request, 0, sizeof(request));
	request.test.prog_fd = program;
	request.test.data_in = (uintptr_t)packet;
	request.test.data_size_in = sizeof(packet);
	request.test.repeat = 1000;
	alarm(60);
	close(creat("ready", 0644));
	while (!syscall(SYS_bpf, BPF_PROG_TEST_RUN, &request, sizeof(request)))
		request.test.data_size_out = request.test.retval = request.test.duration = 0;
	perror("cannot run the BPF program");
	return 1;
}
