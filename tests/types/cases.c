/* Cases that the generator does not make. The comments are for score.py; "?" is for no answer. */
#include <stddef.h>

#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

void opaque(void);

struct apple {
	long seeds, weight;
};

struct brick {
	long clay, length;
};

long paths_disagree(struct apple *apple, struct brick *brick, int choice)
{
	void *either = choice ? (void *)apple : (void *)brick;
	return *(volatile long *)((char *)either + 8); // =?
}

#ifdef __OPTIMIZE__
void two_views(void *(*get)(void), long n)
{
	void *block = get();
	volatile struct apple *apple = block;
	volatile struct brick *brick = block;
	while (n--) {
		apple->weight = 1; // =?
		brick->clay = 2;   // =?
	}
}
#endif

struct header {
	long references, flags;
};

struct list {
	struct header header;
	long items;
};

struct text {
	struct header header;
	long letters;
};

struct real {
	struct header header;
	double value;
};

struct list a_list;
struct text a_text;

long cast_in_doubt(struct header *object)
{
	return ((struct list *)object)->items; // =?
}

long cast_with_variable(struct header *object)
{
	struct text *text = (struct text *)object;
	return text->letters; // =letters
}

#if defined __x86_64__ && !defined TYPES_APART
double cast_by_elimination(struct header *object)
{
	return ((struct real *)object)->value; // =value
}
#endif

struct holder {
	struct apple *apple;
	struct brick *brick;
};

long in_pieces(struct holder holder)
{
	return holder.brick->length; // =length brick
}

#ifdef __OPTIMIZE__
long typed_by_store(struct holder *holder, void *block)
{
	holder->brick = block; // =brick
	KEEP(holder);
	return ((struct brick *)block)->length; // =length
}
#endif

struct buffer {
	char *bytes;
};

char not_typed_by_store(struct buffer *buffer, void *block)
{
	buffer->bytes = block;
	KEEP(buffer);
	return *(volatile char *)&((struct brick *)block)->length; // =?
}

struct variant {
	int kind;
	union {
		long number;
		struct apple *apple;
	} as;
};

long through_union(struct variant *variant)
{
	return variant->as.apple->weight; // =weight as.apple
}

long static_local(long i)
{
	static struct brick wall[10];
	KEEP(wall);
	return wall[i].length; // =length
}

long realigned(void (*fill)(void *), long n)
{
	_Alignas(128) struct apple apple;
	char scratch[n];
	fill(scratch);
	fill(&apple);
	return apple.weight; // =weight
}

struct large {
	long cells[80];
};

void large_frame(void (*fill)(void *))
{
	struct large large;
	fill(&large);
	fill(&large);
}

struct old_style {
	long count;
	short samples[1];
};

short past_the_end(struct old_style *old)
{
	return old->samples[100]; // =samples
}

struct neighbours {
	int before;
	int cells[8];
};

int one_back(struct neighbours *row, long i)
{
	return row->cells[i - 1]; // =cells
}

#ifndef TYPES_APART
struct per_thread {
	long before[14];
	struct apple apples[4];
};

extern __thread struct per_thread elsewhere __attribute__((tls_model("initial-exec")));

/* The index is added to the thread pointer before the variable's distance is. */
void indexed_in_thread(long i)
{
	elsewhere.apples[i].weight = 1; // =apples.weight
}
#endif

struct triple {
	long first, second, third;
};

struct triple returned(long n)
{
	struct triple triple;
	triple.first = triple.second = triple.third = 0;
	KEEP(&triple);
	triple.third = n; // =third
	KEEP(&triple);
	return triple;
}

struct node {
	long key;
	struct node *next;
};

long walk(struct node *node)
{
	long sum = 0;
	for (; node; node = node->next) // =next key
		sum += node->key;	// =key next
	return sum;
}
