#include "util/analysis/sort_key.h"

#include "util/base/suggest.h"

/* Each file of keys has one table, NAME_keys, which ends with an empty entry. */
#define KEY_TABLES(X)                                                                              \
	X(task)                                                                                    \
	X(code) X(branch) X(source) X(type) X(memory) X(data) X(operation) X(tracepoint) X(layer)

#define DECLARE_TABLE(name) extern const struct sort_key name##_keys[];
KEY_TABLES(DECLARE_TABLE)

#define LIST_TABLE(name) name##_keys,
const struct sort_key *const sort_key_tables[] = { KEY_TABLES(LIST_TABLE) nullptr };

/* Keys of perf's that perch lacks. */
static const char *const absent_keys[] = {
	"abort",
	"callchain_branch_abort",
	"callchain_branch_cycles",
	"callchain_branch_predicted",
	"cgroup",
	"cgroup_id",
	"comm_nodigit",
	"dso_size",
	"in_tx",
	"ipc_lbr",
	"ipc_null",
	"latency",
	"latency_children",
	"overhead_guest_sys",
	"overhead_guest_us",
	"overhead_sys",
	"overhead_us",
	"parallelism",
	"parent",
	"socket",
	"srcline_from",
	"srcline_to",
	"symbol_iaddr",
	"transaction",
	"weight1",
	"weight2",
	"weight3",
};

static const struct sort_key *first_key(const struct profile *profile, const char *name,
					bool (*fits)(const struct profile *,
						     const struct sort_key *, const char *))
{
	for (size_t i = 0; sort_key_tables[i]; i++)
		for (const struct sort_key *key = sort_key_tables[i]; key->name; key++)
			if (fits(profile, key, name))
				return key;
	return nullptr;
}

static bool is_called(const struct profile *profile, const struct sort_key *key, const char *name)
{
	return !strcasecmp(key->name, name) || (key->alias && !strcasecmp(key->alias, name));
}

static bool claims(const struct profile *profile, const struct sort_key *key, const char *name)
{
	return key->claims && key->claims(profile, name);
}

static bool starts_so(const struct profile *profile, const struct sort_key *key, const char *name)
{
	return !strncasecmp(key->name, name, strlen(name));
}

static struct error *unknown_key(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(absent_keys); i++)
		if (!strcmp(name, absent_keys[i]))
			return error_usage(
				"perch does not have perf's sort key '%s'; 'perf report' "
				"reads the same file",
				name);
	struct suggestion suggestion = { .typed = name };
	AUTO_TEXT struct text names = {};
	for (size_t i = 0; sort_key_tables[i]; i++) {
		for (const struct sort_key *key = sort_key_tables[i]; key->name; key++) {
			suggestion_offer(&suggestion, key->name);
			suggestion_offer(&suggestion, key->alias ?: key->name);
			text_printf(&names, "%s%s", names.len ? ", " : "", key->name);
		}
	}
	if (suggestion.best)
		return error_usage("unknown sort key '%s'; did you mean '%s'?", name,
				   suggestion.best);
	return error_usage("unknown sort key '%s'; the keys are %s", name, text_string(&names));
}

struct error *sort_key_find(const struct profile *profile, const char *name,
			    const struct sort_key **ret)
{
	*ret = first_key(profile, name, is_called) ?:
		       first_key(profile, name, claims) ?: first_key(profile, name, starts_so);
	return *ret ? nullptr : unknown_key(name);
}

void text_add_mode_tag(struct text *text, unsigned int mode)
{
	static const char *const tags[PERF_RECORD_MISC_CPUMODE_MASK + 1] = {
		[PERF_RECORD_MISC_KERNEL] = "[k] ",
		[PERF_RECORD_MISC_USER] = "[.] ",
		[PERF_RECORD_MISC_GUEST_KERNEL] = "[g] ",
		[PERF_RECORD_MISC_GUEST_USER] = "[u] ",
	};
	text_puts(text, tags[mode & PERF_RECORD_MISC_CPUMODE_MASK] ?: "[H] ");
}

void text_add_address(struct text *text, uint64_t address)
{
	text_puts(text, address ? "0x" : "00");
	text_repeat(text, '0', __builtin_clzll(address | 1) / 4);
	text_add_hex(text, address, 0);
}
