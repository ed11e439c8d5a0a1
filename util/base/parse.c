#include "util/base/parse.h"

#include <ctype.h>
#include <errno.h>

bool parse_u64(const char *string, uint64_t *ret)
{
	char *end;
	errno = 0;
	*ret = strtoull(string, &end, strncasecmp(string, "0x", 2) ? 10 : 16);
	return isdigit((unsigned char)*string) && !*end && !errno;
}

void parse_list(const char *list, struct arena *arena, string_vec *items)
{
	while (*(list += strspn(list, ", \t\r\n"))) {
		size_t length = strcspn(list, ",\n");
		while (length && isspace((unsigned char)list[length - 1]))
			length--;
		if (length)
			vec_push(items, arena_strndup(arena, list, length));
		list += length ?: 1;
	}
}

static int compare_numbers(const void *a, const void *b)
{
	return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

struct error *parse_ranges(const char *list, u32_vec *ret)
{
	AUTO_FREE char *copy = xstrdup(list);
	char *rest = copy;
	for (char *item; (item = strtok_r(rest, ", \t\r\n", &rest));) {
		const char *low = strsep(&item, "-");
		uint64_t first, last;
		if (!parse_u64(low, &first) || !parse_u64(item ?: low, &last) || first > last ||
		    last > INT32_MAX)
			return error_usage("'%s' is not a list of numbers such as 0-3,8", list);
		if (ret->len + last - first >= MOST_IN_RANGES)
			return error_usage("'%s' has over %d numbers", list, MOST_IN_RANGES);
		while (first <= last)
			vec_push(ret, first++);
	}
	vec_sort(ret, compare_numbers);
	size_t kept = 0;
	vec_for_each(number, ret)
		if (!kept || *number != ret->at[kept - 1])
			ret->at[kept++] = *number;
	ret->len = kept;
	return NULL;
}

bool ranges_contain(const u32_vec *sorted, uint32_t number)
{
	size_t at = PARTITION_POINT(sorted->len, i, sorted->at[i] < number);
	return at < sorted->len && sorted->at[at] == number;
}

void text_add_ranges(struct text *text, const u32_vec *sorted)
{
	for (size_t first = 0, last = 0; first < sorted->len; first = ++last) {
		while (last + 1 < sorted->len && sorted->at[last + 1] == sorted->at[last] + 1)
			last++;
		text_printf(text, "%s%u", first ? "," : "", sorted->at[first]);
		if (last > first)
			text_printf(text, "-%u", sorted->at[last]);
	}
}
