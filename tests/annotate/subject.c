/* A program whose page faults fall on known lines. */
#include <stdlib.h>
#include <sys/mman.h>

struct page {
	long first;
	char gap[4096];
	long second;
	char rest[4080];
};

long touched;

__attribute__((noinline)) void note(void)
{
	touched++;
}

static inline void mark(volatile struct page *page)
{
	page->second = 2;
}

__attribute__((noinline)) void touch(volatile struct page *pages, long count)
{
	for (long i = 0; i < count; i++) {
		pages[i].first = 1;
		if (i % 4 == 0)
			mark(&pages[i]);
		note();
	}
}

long second_of(const struct page *page)
{
	return page->second * 3;
}

#ifndef LIBRARY
int main(void)
{
	long count = 400;
	size_t size = count * sizeof(struct page);
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (pages == MAP_FAILED)
		return EXIT_FAILURE;
	madvise(pages, size, MADV_NOHUGEPAGE);
	touch(pages, count);
}
#endif
