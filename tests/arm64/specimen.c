/*
 * Real arm64 code for made-up SPE records to point into: scalar, Advanced SIMD, SVE, SME, and two
 * atomics on one cache line. It is built, and never run.
 */
#include <arm_sve.h>
#include <stdatomic.h>
#include <stddef.h>

#define KEPT __attribute__((noipa))

struct ledger {
	char history[136];
	_Atomic long debits;
	_Atomic long credits;
} __attribute__((aligned(64)));

struct node {
	struct node *next;
	long weight;
};

struct ledger ledger;

KEPT static void debit(struct ledger *book)
{
	atomic_fetch_add_explicit(&book->debits, 1, memory_order_relaxed);
}

KEPT static void credit(struct ledger *book)
{
	atomic_fetch_add_explicit(&book->credits, 1, memory_order_relaxed);
}

KEPT static long scalar_walk(struct node *node)
{
	long sum = 0;
	for (; node; node = node->next)
		sum += node->weight++;
	return sum;
}

KEPT static void neon_scale(float32_t *values, size_t count)
{
	typedef float32_t quad __attribute__((vector_size(16)));
	for (size_t i = 0; i < count / 4; i++)
		((quad *)values)[i] *= 3;
}

KEPT static void sve_gather(double *sums, const double *table, const uint64_t *indexes,
			    size_t count)
{
	for (size_t i = 0; i < count; i += svcntd()) {
		svbool_t lanes = svwhilelt_b64(i, count);
		svfloat64_t found = svld1_gather_index(lanes, table, svld1(lanes, indexes + i));
		svst1(lanes, sums + i, svadd_m(lanes, svld1(lanes, sums + i), found));
	}
}

KEPT static void sme_outer_product(float32_t *tile, const float32_t *row)
{
	__asm__ volatile(".arch armv9-a+sme\n"
			 "smstart\n"
			 "ptrue p0.s\n"
			 "ld1w {z0.s}, p0/z, [%1]\n"
			 "fmopa za0.s, p0/m, p0/m, z0.s, z0.s\n"
			 "mov w12, 0\n"
			 "st1w {za0h.s[w12, 0]}, p0, [%0]\n"
			 "smstop" ::"r"(tile),
			 "r"(row)
			 : "memory", "x12");
}

int main(void)
{
	debit(&ledger);
	credit(&ledger);
	neon_scale(NULL, 0);
	sve_gather(NULL, NULL, NULL, 0);
	sme_outer_product(NULL, NULL);
	return (int)scalar_walk(NULL);
}
