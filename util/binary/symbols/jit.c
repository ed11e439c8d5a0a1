#include "util/binary/symbols/jit.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "util/base/file.h"
#include "util/base/keymap.h"
#include "util/base/sort.h"
#include "util/binary/part.h"
#include "util/binary/symbols/listing.h"

enum {
	JITDUMP_MAGIC = 0x4a695444,
	JITDUMP_RECORD_HEADER = 16,
	JITDUMP_CODE_LOAD = 0,
	JITDUMP_CODE_MOVE = 1,
	JITDUMP_CPU_CLOCK = 1, /* a flag: times are cycle counts */
};

#define ADDRESS_BITS 48
constexpr uint64_t ADDRESS_MASK = (1ULL << ADDRESS_BITS) - 1;
#define VERSIONS 0xffff

struct load {
	struct symbol symbol;
	uint64_t time; /* 0 if unknown */
};

/* Beside each symbol. The sorted symbols are a search tree: a range's middle one is its root. */
struct node {
	uint64_t time;
	uint64_t order; /* in the files */
	uint64_t reach; /* the highest end in the tree below */
};

struct jit {
	struct symbol_table *table;
	struct node *nodes;
	VEC(struct blob) files;
	VEC(struct load) loads; /* while reading */
};

static void add_load(struct jit *jit, struct symbol symbol, uint64_t time)
{
	if (symbol.size && symbol.size <= ADDRESS_MASK && symbol.start <= ADDRESS_MASK)
		vec_push(&jit->loads, (struct load){ symbol, time });
}

static void read_map(struct jit *jit, struct cursor text)
{
	char line_end = listing_line_end(text);
	while (text.left) {
		struct cursor line = listing_line(&text, line_end);
		uint64_t start = listing_hex(&line), size = listing_hex(&line);
		if (line.overrun || !line.left)
			continue;
		char *name = arena_strndup(&jit->table->names, (const char *)line.at, line.left);
		add_load(jit, (struct symbol){ start, size, name }, 0);
	}
}

/* `loads` maps the index that the runtime gave its code to our own. */
static void read_dump_record(struct jit *jit, uint32_t type, struct cursor c, uint64_t time,
			     struct keymap *loads)
{
	/* The pid, the tid, the address in the file, and for a move the old address. */
	cursor_take(&c, type == JITDUMP_CODE_MOVE ? 24 : 16, 1);
	uint64_t start = cursor_u64(&c), size = cursor_u64(&c), index = cursor_u64(&c);
	const char *name = nullptr;
	if (type == JITDUMP_CODE_LOAD)
		name = cursor_string(&c);
	uint64_t *known = keymap_at(loads, KEY(index));
	if (!name && *known)
		name = jit->loads.at[*known - 1].symbol.name;
	size_t before = jit->loads.len;
	if (name && !c.overrun)
		add_load(jit, (struct symbol){ start, size, name }, time);
	if (jit->loads.len > before)
		*known = jit->loads.len;
}

static void read_dump(struct jit *jit, struct cursor file)
{
	struct cursor header = file;
	uint32_t magic = cursor_u32(&header);
	file.swap = header.swap = magic == __builtin_bswap32(JITDUMP_MAGIC);
	if (!file.swap && magic != JITDUMP_MAGIC)
		return;
	cursor_u32(&header); /* the version */
	cursor_take(&file, cursor_u32(&header), 1);
	cursor_take(&header, 20, 1); /* the machine, the pid and the time */
	bool timed = !(cursor_u64(&header) & JITDUMP_CPU_CLOCK);

	AUTO(keymap_release) struct keymap loads = KEYMAP(1, 1);
	while (file.left) {
		uint32_t type = cursor_u32(&file), size = cursor_u32(&file);
		uint64_t time = cursor_u64(&file);
		struct cursor body = cursor_split(&file, (uint64_t)size - JITDUMP_RECORD_HEADER);
		if (type == JITDUMP_CODE_LOAD || type == JITDUMP_CODE_MOVE)
			read_dump_record(jit, type, body, timed ? time : 0, &loads);
	}
}

/* Anyone can plant a file in /tmp. Root must be able to profile other users' programs, though. */
static bool map_runtime_file(const char *path, struct blob *ret)
{
	AUTO_CLOSE int fd = open_regular(path, O_NOFOLLOW);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) ||
	    (geteuid() && status.st_uid && status.st_uid != geteuid()))
		return false;
	*ret = (struct blob){};
	return !status.st_size || blob_map(fd, ret);
}

/* The pid that a live process has in its own namespace, or 0. */
static unsigned long own_pid(uint32_t pid)
{
	AUTO_FREE char *status = file_read_string("/proc/%u/status", pid);
	char *line = status ? strstr(status, "\nNSpid:") : nullptr;
	if (!line)
		return 0;
	*strchrnul(line + 1, '\n') = '\0';
	return strtoul(strrchr(line, '\t') ?: "", nullptr, 10);
}

/* `own_path` is the name by which the process knows the file. */
static bool find_file(const struct binary *binary, const char *path, const char *own_path,
		      struct blob *ret)
{
	const char *symfs = binary->options->symfs;
	AUTO_FREE char *in_symfs = xasprintf("%s%s", symfs ?: "", path);
	if (symfs && map_runtime_file(in_symfs, ret))
		return true;
	AUTO_FREE char *in_process = xasprintf("/proc/%u/root%s", binary->origin.pid, own_path);
	return (binary_recorded_here(binary) && map_runtime_file(in_process, ret)) ||
	       map_runtime_file(path, ret);
}

static struct cursor open_file(struct binary *binary, struct jit *jit, const char *path,
			       const char *own_path)
{
	AUTO_FREE char *key = file_key(nullptr, path, "jit");
	struct blob blob;
	/* The same pid on another machine is another process. */
	if (!binary_bundled_file(binary, key, &blob) &&
	    ((binary_recorded_elsewhere(binary) && !binary->options->symfs) ||
	     !find_file(binary, path, own_path, &blob)))
		return (struct cursor){};
	vec_push(&jit->files, blob);
	if (blob.size)
		binary_note_file(binary, key, blob);
	return cursor_over(blob.bytes, blob.size);
}

static char *map_path(unsigned long pid)
{
	return xasprintf("/tmp/perf-%lu.map", pid);
}

static uint64_t size_now(const struct binary *binary, const char *path, const char *own_path)
{
	struct blob blob;
	if (!find_file(binary, path, own_path, &blob))
		return 0;
	uint64_t size = blob.size;
	blob_release(&blob);
	return size;
}

uint64_t binary_jit_bytes(const struct binary *binary)
{
	uint32_t pid = binary->origin.pid;
	AUTO_FREE char *map = map_path(pid), *own_map = map_path(own_pid(pid) ?: pid);
	uint64_t bytes = size_now(binary, map, own_map);
	vec_for_each(path, &binary->jitdumps)
		bytes += size_now(binary, *path, *path);
	return bytes;
}

static uint64_t measure_reach(struct jit *jit, size_t low, size_t high)
{
	if (low == high)
		return 0;
	size_t middle = low + (high - low) / 2;
	const struct symbol *symbol = &jit->table->symbols.at[middle];
	uint64_t left = measure_reach(jit, low, middle),
		 right = measure_reach(jit, middle + 1, high);
	return jit->nodes[middle].reach = MAX(symbol->start + symbol->size, MAX(left, right));
}

static void build_tree(struct jit *jit)
{
	size_t count = jit->loads.len;
	AUTO_FREE struct ranked *order = xcalloc(count + 1, sizeof(*order));
	for (size_t i = 0; i < count; i++)
		order[i] = (struct ranked){ jit->loads.at[i].symbol.start, i };
	sort_ranked(order, count);
	jit->nodes = xcalloc(count + 1, sizeof(*jit->nodes));
	for (size_t i = 0; i < count; i++) {
		const struct load *load = &jit->loads.at[order[i].value];
		vec_push(&jit->table->symbols, load->symbol);
		jit->nodes[i] = (struct node){ .time = load->time, .order = order[i].value };
	}
	vec_release(&jit->loads);
	measure_reach(jit, 0, count);
}

/* Code that shares addresses with other code gets a version in the top bits of its start. */
static void add_versions(struct jit *jit)
{
	struct symbol *symbols = jit->table->symbols.at;
	size_t count = jit->table->symbols.len;
	uint64_t covered = 0;
	for (size_t i = 0; i < count; i++) {
		uint64_t end = symbols[i].start + symbols[i].size;
		if (jit->nodes[i].time &&
		    (symbols[i].start < covered || (i + 1 < count && symbols[i + 1].start < end)))
			symbols[i].start |= (jit->nodes[i].order % VERSIONS + 1) << ADDRESS_BITS;
		covered = MAX(covered, end);
	}
}

static struct jit *load_jit(struct binary *binary)
{
	struct jit *jit = xcalloc(1, sizeof(*jit));
	jit->table = xcalloc(1, sizeof(*jit->table));
	vec_for_each(path, &binary->jitdumps)
		read_dump(jit, open_file(binary, jit, *path, *path));
	/* A map has no times, so beside a dump it could only blur it. */
	uint32_t pid = binary->origin.pid;
	AUTO_FREE char *map = map_path(pid), *own_map = map_path(own_pid(pid) ?: pid);
	size_t dumps = jit->files.len;
	if (!jit->loads.len)
		read_map(jit, open_file(binary, jit, map, own_map));
	if (!jit->loads.len)
		binary_set_trouble(binary,
				   "'%s' %s: have the runtime name its JIT code, as with "
				   "'node --perf-basic-prof' or 'python -X perf'",
				   map, jit->files.len > dumps ? "names no code" : "is missing");
	build_tree(jit);
	add_versions(jit);
	return jit;
}

static void destroy_jit(struct jit *jit)
{
	vec_for_each(file, &jit->files)
		blob_release(file);
	vec_release(&jit->files);
	symbol_table_destroy(jit->table);
	free(jit->nodes);
	free(jit);
}

DEFINE_BINARY_PART(jit_part, struct jit, load_jit, destroy_jit)

const struct symbol_table *jit_symbols(struct binary *binary)
{
	return jit_part(binary)->table;
}

struct query {
	uint64_t offset, time;
	const struct node *best;
};

/* The last to be loaded by then; if both came later, the first. */
static bool is_likelier(const struct node *a, const struct node *b, uint64_t time)
{
	if (a->time > time || b->time > time)
		return a->time < b->time;
	return (COMPARE(a->time, b->time) ?: COMPARE(a->order, b->order)) > 0;
}

static void search(const struct jit *jit, size_t low, size_t high, struct query *query)
{
	uint64_t address = query->offset & ADDRESS_MASK;
	uint64_t significant = query->offset == address ? ADDRESS_MASK : UINT64_MAX;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct node *node = &jit->nodes[middle];
		const struct symbol *symbol = &jit->table->symbols.at[middle];
		if (node->reach <= address)
			return;
		if ((symbol->start & ADDRESS_MASK) <= address)
			search(jit, middle + 1, high, query);
		if (query->offset - (symbol->start & significant) < symbol->size &&
		    (!query->best || is_likelier(node, query->best, query->time)))
			query->best = node;
		high = middle;
	}
}

static const struct symbol *find(struct binary *binary, uint64_t offset, uint64_t time)
{
	const struct jit *jit = jit_part(binary);
	struct query query = { offset, time };
	search(jit, 0, jit->table->symbols.len, &query);
	return query.best ? &jit->table->symbols.at[query.best - jit->nodes] : nullptr;
}

const struct symbol *jit_symbol(struct binary *binary, uint64_t offset)
{
	return find(binary, offset, UINT64_MAX);
}

uint64_t binary_jit_offset(struct binary *binary, uint64_t address, uint64_t time)
{
	const struct symbol *symbol = binary->jitdumps.len ? find(binary, address, time) : nullptr;
	return symbol ? address | (symbol->start & ~ADDRESS_MASK) : address;
}
