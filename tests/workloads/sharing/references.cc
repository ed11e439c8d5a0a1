/* Both threads take and drop references to one object. */
/* Expect: true-sharing references */
#include "pair.h"

#include <atomic>

struct Document {
	std::atomic<int> references;
	long length;
};

static void borrow(Document *document)
{
	while (RUNNING) {
		document->references.fetch_add(1);
		document->references.fetch_sub(1);
	}
}

int main(int argc, char **argv)
{
	auto *document = NEW_ALIGNED(Document);
	RUN_PAIR(argv, borrow, document, borrow, document);
}
