#include "util/base/parse.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

#include "util/base/file.h"

#define FILE_PREFIX "file://"
#define ESCAPED_COMMA "\\,"

bool parse_u64(const char *string, uint64_t *ret)
{
	char *end;
	errno = 0;
	*ret = strtoull(string, &end, strncasecmp(string, "0x", 2) ? 10 : 16);
	return isdigit((unsigned char)*string) && !*end && !errno;
}

bool parse_duration(const char *string, uint64_t *ret)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	char *unit;
	double value = strtod(string, &unit);
	if (unit == string)
		return false;
	unit += strspn(unit, " ");
	for (size_t i = 0; i < ARRAY_LEN(units) && value >= 0 && value < 1e18; i++) {
		if (!strcasecmp(unit, units[i])) {
			*ret = (uint64_t)llround(value);
			return true;
		}
		value *= 1000;
	}
	return false;
}

struct error *parse_percent(const char *value, double *ret)
{
	char *end;
	*ret = strtod(value, &end);
	if (end == value || end[strspn(end, "% ")] || !(*ret >= 0 && *ret <= 100))
		return error_usage("'%s' is not a percentage; give a number from 0 to 100", value);
	return nullptr;
}

static size_t plain_length(const char *list)
{
	return strcspn(list, ",\r\n");
}

/* The length of an arrow or an operator's name, whose signs are not brackets; else 0. */
static size_t operator_length(const char *at)
{
	size_t word = strlen("operator");
	if (starts_with(at, "operator"))
		return word + strspn(at + word, "<=>");
	return starts_with(at, "->") ? 2 : 0;
}

static size_t name_length(const char *list)
{
	size_t length = 0, depth = 0;
	while (list[length] && !strchr("\r\n", list[length]) && (depth || list[length] != ',')) {
		if (strchr("<(", list[length]))
			depth++;
		else if (depth && strchr(">)", list[length]))
			depth--;
		length += starts_with(list + length, ESCAPED_COMMA) ? strlen(ESCAPED_COMMA)
								    : operator_length(list + length) ?: 1;
	}
	/* The kernel cuts a command's name short, and with it a closing bracket. */
	return depth ? plain_length(list) : length;
}

static const char *with_plain_commas(char *item)
{
	for (char *at = item; (at = strstr(at, ESCAPED_COMMA)); at++)
		memmove(at, at + 1, strlen(at));
	return item;
}

static void split(const char *list, size_t (*item_length)(const char *list), struct arena *arena,
		  string_vec *items)
{
	while (*(list += strspn(list, ", \t\r\n"))) {
		size_t length = item_length(list);
		while (length && isspace((unsigned char)list[length - 1]))
			length--;
		if (length)
			vec_push(items, with_plain_commas(arena_strndup(arena, list, length)));
		list += length ?: 1;
	}
}

void parse_list(const char *list, struct arena *arena, string_vec *items)
{
	split(list, plain_length, arena, items);
}

struct error *parse_names(const char *list, struct arena *arena, string_vec *names)
{
	AUTO_VEC string_vec items = {};
	split(list, name_length, arena, &items);
	vec_for_each(item, &items) {
		if (!starts_with(*item, FILE_PREFIX)) {
			vec_push(names, *item);
			continue;
		}
		const char *path = *item + strlen(FILE_PREFIX);
		AUTO_TEXT struct text file = {};
		TRY(file_read(path, &file));
		const char *text = text_string(&file);
		size_t known = names->len, mark = strlen(BYTE_ORDER_MARK);
		split(text + (strncmp(text, BYTE_ORDER_MARK, mark) ? 0 : mark), name_length, arena,
		      names);
		if (names->len == known)
			return error_usage("'%s' has no names; write one on each line", path);
	}
	return nullptr;
}

struct error *parse_file_names(const char *list, struct arena *arena, string_vec *names)
{
	TRY(parse_names(list, arena, names));
	vec_for_each(name, names)
		if (**name == '/')
			*name = basename(*name);
	return nullptr;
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
	return nullptr;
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
