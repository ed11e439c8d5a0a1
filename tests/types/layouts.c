/* Structs for the data-type view and its advice. Each function touches fields of one of them. */
#include <stdint.h>

typedef float lanes __attribute__((vector_size(16)));

struct point {
	int x, y;
};

enum colour {
	RED,
	GREEN,
};

// struct ledger
struct ledger {
	char tag;
	long opened;
	char name[70];
	void (*notify)(struct ledger *, const char *, ...);
	long debits;
	unsigned int audited : 1, kind : 9;
	uint8_t level : 7;
	const volatile struct point corner[2][3];
	union {
		int code;
		struct {
			short low, high;
		};
	};
	struct {
		double rate;
		enum colour colour;
	} terms;
	_Alignas(32) int aligned;
	lanes wide;
	enum {
		OPEN,
		CLOSED
	} state;
	int (*rows)[4];
	const char *const title;
	_Atomic short credits;
	long double total;
	long count;
	uint32_t entries[];
};

void post(struct ledger *ledger, long amount)
{
	*(volatile long *)&ledger->debits = amount;
	ledger->kind = amount;
	ledger->credits += 1;
}

long read_count(const struct ledger *ledger)
{
	return ledger->count;
}

long read_opened(const struct ledger *ledger)
{
	return ledger->opened;
}

// packet
typedef struct {
	char first;
	long body[20];
	int bits : 5, more : 30;
	short last;
} __attribute__((packed)) packet;

int both_ends(const packet *p)
{
	return p->first + p->last;
}

struct tidy {
	long a, b;
	char rest[200];
} __attribute__((aligned(64)));

long add_up(const struct tidy *tidy)
{
	return tidy->a + tidy->b;
}

struct slot {
	long hits;
	char padding[120];
	long misses;
} slots[8];

void miss(long i)
{
	slots[i].misses++;
}

long through_void(const void *p)
{
	return ((const long *)p)[3];
}
