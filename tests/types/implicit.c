/* Accesses to data that no variable declares, and look-alikes that must keep their answer. */
struct settings {
	long level;
};

extern struct settings imported, *imported_pointer, imported_array[8];
extern void (*imported_hook)(int);

void *slot_of_struct(void)
{
	return &imported;
}

void *slot_of_pointer(void)
{
	return &imported_pointer;
}

void *slot_of_array(void)
{
	return imported_array;
}

void *slot_of_hook(void)
{
	return &imported_hook;
}

struct settings *declared_pointer(struct settings **pointer)
{
	return *pointer;
}

double double_literal(double x)
{
	return x * 1.2345;
}

float float_literal(float x)
{
	return x * 1.2345f;
}

double declared_double(double *x)
{
	return *x;
}

#define CASE(n)                                                                                    \
	case n:                                                                                    \
		__asm__ volatile("nop" : : "i"(n));                                                \
		break;
#define CASES(n)                                                                                   \
	CASE(n##0) CASE(n##1) CASE(n##2) CASE(n##3) CASE(n##4) CASE(n##5) CASE(n##6) CASE(n##7)

void dispatch(int choice)
{
	switch (choice) { /* NOLINT(bugprone-switch-missing-default-case) */
		CASES(1)
		CASES(2)
	}
}

char from_string(long i)
{
	return "a string is no jump table"[i];
}
