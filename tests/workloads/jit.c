/*
 * Runs code from anonymous memory, before and after a larger mapping covers it. Prints its pid, and
 * then what a JIT would write to its map. With an argument, it stays in the first copy.
 */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern const char __start_spin_code[], __stop_spin_code[];

__attribute__((section("spin_code"), used)) static void spin(long rounds)
{
	while (rounds--)
		__asm__ volatile("");
}

static int run_copy(char *code, const char *name, char *mapping, size_t mapping_size, long rounds)
{
	size_t size = __stop_spin_code - __start_spin_code;
	if (mprotect(mapping, mapping_size, PROT_READ | PROT_WRITE | PROT_EXEC))
		return 1;
	memcpy(code, __start_spin_code, size);
	__builtin___clear_cache(code, code + size);
	printf("%p %zx %s\n", code, size, name);
	fflush(stdout);
	((typeof(spin) *)code)(rounds);
	return 0;
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? -1 : 50000000;
	size_t page = getpagesize();
	char *heap = mmap(NULL, 64 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *middle = heap + 32 * page;
	printf("%d\n", getpid());
	return heap == MAP_FAILED || run_copy(middle, "before", middle, page, rounds) ||
	       run_copy(middle + 256, "after", heap, 64 * page, rounds);
}
