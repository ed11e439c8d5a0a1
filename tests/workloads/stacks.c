/* usage: stacks SHAPE MILLISECONDS. Spends the CPU time under a stack that is hard to unwind. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#ifdef __clang__
#define FRAME __attribute__((noinline, disable_tail_calls))
#else
#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

static volatile unsigned long sink;
static volatile size_t small = 40;
static clock_t end;

static FRAME void leaf(void)
{
	for (int i = 0; i < 200000; i++)
		sink++;
}

static FRAME void spin(void)
{
	while (clock() < end) /* NOLINT(bugprone-signal-handler): only raise() sends them */
		leaf();
}

static FRAME void big_frame(void)
{
	volatile char buffer[20 << 10];
	for (size_t i = 0; i < sizeof(buffer); i++)
		buffer[i] = 1;
	spin();
}

/* Most of its pages are never touched. */
static FRAME void hollow_frame(void)
{
	volatile char buffer[20 << 10];
	buffer[0] = 1;
	spin();
	sink += buffer[0];
}

static FRAME void huge_frame(void)
{
	volatile char buffer[80 << 10];
	for (size_t i = 0; i < sizeof(buffer); i++)
		buffer[i] = 1;
	spin();
}

/* gcc describes such a frame with expressions. */
static FRAME void realigned(void)
{
	volatile char aligned[64] __attribute__((aligned(64)));
	volatile char *sized = __builtin_alloca(small);
	aligned[0] = sized[0] = 1;
	spin();
	sink += aligned[0];
}

static FRAME void inner_handler(int number)
{
	spin();
}

static FRAME void outer_handler(int number)
{
	raise(SIGUSR2);
}

static FRAME void signals(void)
{
	signal(SIGUSR1, outer_handler);
	signal(SIGUSR2, inner_handler);
	raise(SIGUSR1);
}

static FRAME void other_stack(void)
{
	static char room[256 << 10];
	sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof(room) }, NULL);
	sigaction(SIGUSR2,
		  &(struct sigaction){ .sa_handler = inner_handler, .sa_flags = SA_ONSTACK }, NULL);
	raise(SIGUSR2);
}

static FRAME void vdso(void)
{
	struct timespec now;
	while (clock() < end)
		for (int i = 0; i < 10000; i++)
			clock_gettime(CLOCK_MONOTONIC, &now);
}

static FRAME void stubs(void)
{
	static const char *volatile empty = "";
	while (clock() < end)
		for (int i = 0; i < 100000; i++)
			sink += strlen(empty);
}

static FRAME void descend(int levels)
{
	if (levels)
		descend(levels - 1);
	else
		spin();
}

static FRAME void deep(void)
{
	descend(300);
}

static FRAME void *in_thread(void *unused)
{
	spin();
	return NULL;
}

static FRAME void thread(void)
{
	pthread_t other;
	pthread_create(&other, NULL, in_thread, NULL);
	pthread_join(other, NULL);
}

/* Generated code that calls its argument, and keeps a frame pointer or clears it. */
#ifdef __x86_64__
static const unsigned char framed[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
static const unsigned char unframed[] = { 0x55, 0x31, 0xed, 0xff, 0xd7, 0x5d, 0xc3 };
#else
static const unsigned int framed[] = { 0xa9bd7bfd, 0x910003fd, 0xd63f0000, 0xa8c37bfd, 0xd65f03c0 };
static const unsigned int unframed[] = { 0xa9bd7bfd, 0xd280001d, 0xd63f0000, 0xa8c37bfd,
					 0xd65f03c0 };
#endif

static FRAME void run_generated(const void *code, size_t size)
{
	char *page = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(page, code, size);
	__builtin___clear_cache(page, page + size);
	((void (*)(void (*)(void)))page)(spin);
}

static FRAME void jit(void)
{
	run_generated(framed, sizeof(framed));
}

static FRAME void bare_jit(void)
{
	run_generated(unframed, sizeof(unframed));
}

#ifdef __x86_64__
/* Keeps its frame in a register that cached rules do not follow, as the dynamic linker does. */
void odd_base_call(void (*function)(void));
__asm__(".text; .type odd_base_call, @function; odd_base_call: .cfi_startproc\n"
	"push %rbx; .cfi_adjust_cfa_offset 8; .cfi_offset %rbx, -16\n"
	"mov %rsp, %rbx; .cfi_def_cfa_register %rbx\n"
	"sub $100, %rsp; and $-64, %rsp; call *%rdi\n"
	"mov %rbx, %rsp; .cfi_def_cfa_register %rsp\n"
	"pop %rbx; .cfi_adjust_cfa_offset -8; ret\n"
	".cfi_endproc; .size odd_base_call, .-odd_base_call");
#define CLOBBER_BASE() __asm__ volatile("xor %%ebx, %%ebx" ::: "rbx")
#else
void odd_base_call(void (*function)(void));
__asm__(".text; .type odd_base_call, %function; odd_base_call: .cfi_startproc\n"
	"stp x19, x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset 19, -16; .cfi_offset 30, "
	"-8\n"
	"mov x19, sp; .cfi_def_cfa_register 19\n"
	"sub sp, sp, 96; blr x0\n"
	"mov sp, x19; .cfi_def_cfa_register 31\n"
	"ldp x19, x30, [sp], 16; .cfi_def_cfa_offset 0; .cfi_restore 19; .cfi_restore 30; ret\n"
	".cfi_endproc; .size odd_base_call, .-odd_base_call");
#define CLOBBER_BASE() __asm__ volatile("mov x19, 0" ::: "x19")
#endif

static FRAME void clobbers_base(void)
{
	CLOBBER_BASE();
	spin();
}

static FRAME void odd_base(void)
{
	odd_base_call(clobbers_base);
}

#define SHAPE(name) { #name, name }

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} shapes[] = {
		SHAPE(spin),	  SHAPE(hollow_frame), SHAPE(big_frame),   SHAPE(huge_frame),
		SHAPE(realigned), SHAPE(signals),      SHAPE(other_stack), SHAPE(vdso),
		SHAPE(stubs),	  SHAPE(deep),	       SHAPE(thread),	   SHAPE(jit),
		SHAPE(bare_jit),  SHAPE(odd_base),
	};
	int ran = 0;
	for (size_t i = 0; argc == 3 && i < sizeof(shapes) / sizeof(shapes[0]); i++) {
		if (strcmp(argv[1], shapes[i].name) != 0 && strcmp(argv[1], "all") != 0)
			continue;
		end = clock() + strtol(argv[2], NULL, 10) * (CLOCKS_PER_SEC / 1000);
		shapes[i].run();
		ran++;
	}
	if (!ran)
		fputs("usage: stacks SHAPE|all MILLISECONDS\n", stderr);
	return !ran;
}
