#include "util/view/raw/values.h"

#include "util/base/clock.h"

static void add_fraction(struct text *text, uint64_t ns, bool nanoseconds)
{
	text_putc(text, '.');
	text_add_digits(text, ns % NANOSECONDS_PER_SECOND / (nanoseconds ? 1 : 1000),
			nanoseconds ? 9 : 6);
}

void text_add_seconds(struct text *text, uint64_t ns, bool nanoseconds)
{
	text_add_decimal(text, ns / NANOSECONDS_PER_SECOND, 0);
	add_fraction(text, ns, nanoseconds);
}

void text_add_date(struct text *text, time_t seconds, bool iso)
{
	char date[64];
	struct tm local;
	if (localtime_r(&seconds, &local))
		text_add(text, date,
			 strftime(date, sizeof(date), iso ? "%F %T" : "%a %b %e %T %Y", &local));
}

void text_add_wall_time(struct text *text, uint64_t ns, bool nanoseconds)
{
	text_add_date(text, ns / NANOSECONDS_PER_SECOND, true);
	add_fraction(text, ns, nanoseconds);
}

void text_add_hex_bytes(struct text *text, const uint8_t *bytes, size_t size,
			const char *before_each)
{
	for (size_t i = 0; i < size; i++) {
		text_puts(text, before_each);
		text_putc(text, "0123456789abcdef"[bytes[i] >> 4]);
		text_putc(text, "0123456789abcdef"[bytes[i] & 15]);
	}
}
