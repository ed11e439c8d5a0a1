#include "util/capture/host/schedstat.h"

#include <ctype.h>

#include "util/base/parse.h"

#define SPACES " \t\r"

enum {
	OLDEST_VERSION = 15,
};

/* The CPU list for a mask of hexadecimal groups, highest first; null if it is not one. */
static const char *mask_to_list(const char *mask, struct arena *arena)
{
	AUTO_VEC u32_vec cpus = {};
	uint32_t base = 0;
	for (size_t i = strlen(mask); i--;) {
		if (mask[i] == ',') {
			base = roundup(base, 32);
			continue;
		}
		if (!isxdigit((unsigned char)mask[i]))
			return nullptr;
		unsigned long digit = strtoul((const char[]){ mask[i], 0 }, nullptr, 16);
		for (uint32_t bit = 0; bit < 4; bit++, base++)
			if (digit >> bit & 1)
				vec_push(&cpus, base);
	}
	AUTO_TEXT struct text list = {};
	text_add_ranges(&list, &cpus);
	return arena_strdup(arena, text_string(&list));
}

/* Reads a word such as "cpu12". */
static bool numbered(const char *word, const char *prefix, uint32_t *ret)
{
	uint64_t number;
	if (!starts_with(word, prefix) || !parse_u64(word + strlen(prefix), &number) ||
	    number >= INT32_MAX)
		return false;
	*ret = number;
	return true;
}

static const char *next_word(char **rest, struct arena *arena)
{
	const char *word = strtok_r(nullptr, SPACES, rest);
	return word ? arena_strdup(arena, word) : nullptr;
}

static bool add_domain(struct features *features, uint32_t number, char **rest)
{
	struct domain_info *info = &features->domains;
	struct sched_domain domain = { number };
	if (info->version >= FEATURE_DOMAIN_NAMES_SINCE)
		domain.name = next_word(rest, &features->arena);
	domain.mask = next_word(rest, &features->arena);
	domain.cpus = domain.mask ? mask_to_list(domain.mask, &features->arena) : nullptr;
	if (!domain.cpus || !info->cpus.len)
		return false;
	vec_push(&vec_last(&info->cpus)->domains, domain);
	info->max_domains = MAX(info->max_domains, number + 1);
	return true;
}

static bool parse_line(char *line, struct features *features)
{
	struct domain_info *info = &features->domains;
	char *rest;
	const char *first = strtok_r(line, SPACES, &rest) ?: "";
	uint32_t number;
	if (!strcmp(first, "version"))
		return numbered(strtok_r(nullptr, SPACES, &rest) ?: "", "", &info->version);
	if (numbered(first, "domain", &number))
		return add_domain(features, number, &rest);
	if (!numbered(first, "cpu", &number))
		return true;
	vec_push(&info->cpus, (struct cpu_domains){ number });
	return number < features->cpus_available;
}

void schedstat_parse(const char *text, struct features *features)
{
	AUTO_FREE char *copy = xstrdup(text);
	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));)
		if (!parse_line(line, features))
			return;
	if (features->domains.version >= OLDEST_VERSION &&
	    features->domains.cpus.len == features->cpus_online)
		features_set(features, FEATURE_CPU_DOMAIN_INFO);
}
