#include "util/capture/recorder/synthesize.h"

#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "util/base/file.h"
#include "util/base/parse.h"
#include "util/binary/identity.h"
#include "util/capture/host/procfs.h"
#include "util/capture/keep/mapped_file.h"

void synthesis_release(struct synthesis *synthesis)
{
	text_release(&synthesis->records);
	keymap_release(&synthesis->build_ids);
}

struct record_trailer synthesis_trailer(const struct synthesis *synthesis, pid_t pid, pid_t tid)
{
	const struct event *event = synthesis->event;
	return (struct record_trailer){
		.event = event, .pid = pid, .tid = tid, .id = event->ids.at[0]
	};
}

static void add_mapping(struct synthesis *synthesis, const struct mmap_record *mapping,
			uint16_t mode)
{
	struct record_trailer trailer =
		synthesis_trailer(synthesis, (pid_t)mapping->pid, (pid_t)mapping->tid);
	record_add_mmap(&synthesis->records, mapping, mode, &trailer);
}

/* The size of the kernel's code, which only root is shown; else 0. */
static uint64_t kernel_code_size(void)
{
	AUTO_FREE char *iomem = file_read_string("/proc/iomem");
	const char *label = iomem ? strstr(iomem, " : Kernel code") : nullptr;
	const char *line = label ? memrchr(iomem, '\n', label - iomem) : nullptr;
	if (!line)
		return 0;
	char *dash;
	uint64_t first = strtoull(line, &dash, 16), last = strtoull(dash + 1, nullptr, 16);
	return last > first ? last - first + 1 : 0;
}

/* Reading all of kallsyms takes 50 ms, and the start of the text is on its first lines. */
static bool find_kernel_text(struct mmap_record *ret)
{
	AUTO(stream_drop) FILE *symbols = fopen("/proc/kallsyms", "re");
	uint64_t size = kernel_code_size();
	for (char line[1024]; symbols && fgets(line, sizeof(line), symbols);) {
		char *rest;
		uint64_t address = strtoull(line, &rest, 16);
		const char *name = strrchr(rest, ' ') ?: "";
		bool is_text = !strcmp(name, " _text\n"), is_start = !strcmp(name, " _stext\n");
		if (is_text || (is_start && !ret->start)) {
			if (!address)
				return false;
			ret->start = ret->pgoff = address;
			ret->path = is_text ? "[kernel.kallsyms]_text" : "[kernel.kallsyms]_stext";
		}
		if (ret->start && ((is_start && size) || !strcmp(name, " _etext\n"))) {
			ret->length = address + (is_start ? size : 0) - ret->start;
			return true;
		}
	}
	return false;
}

static struct mmap_record kernel_mapping(void)
{
	return (struct mmap_record){ .pid = UINT32_MAX, .prot = PROT_READ | PROT_EXEC };
}

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct mmap_record *)a)->start,
		       ((const struct mmap_record *)b)->start);
}

/* A line of /proc/modules is: name, size, users, dependants, state, address. */
static void synthesize_modules(struct synthesis *synthesis)
{
	AUTO_FREE char *listing = file_read_string("/proc/modules");
	AUTO_VEC VEC(struct mmap_record) modules = {};
	for (char *rest = listing, *line; (line = strsep(&rest, "\n"));) {
		struct mmap_record module = kernel_mapping();
		module.path = strsep(&line, " ");
		const char *address = line ? strstr(line, " 0x") : nullptr;
		if (!address)
			continue;
		module.length = strtoull(line, nullptr, 10);
		module.start = strtoull(address, nullptr, 16);
		if (module.start)
			vec_push(&modules, module);
	}
	vec_sort(&modules, compare_starts);
	vec_for_each(module, &modules) {
		/* The size includes the module's data, which can lie elsewhere. */
		if (module < vec_last(&modules))
			module->length = MIN(module->length, module[1].start - module->start);
		build_id_of_module(module->path, &module->build_id);
		AUTO_FREE char *name = xasprintf("[%s]", module->path);
		struct mmap_record named = *module;
		named.path = name;
		add_mapping(synthesis, &named, PERF_RECORD_MISC_KERNEL);
	}
}

bool synthesize_kernel(struct synthesis *synthesis)
{
	struct mmap_record kernel = kernel_mapping();
	if (!find_kernel_text(&kernel))
		return false;
	build_id_of_kernel(&kernel.build_id);
	add_mapping(synthesis, &kernel, PERF_RECORD_MISC_KERNEL);
	synthesize_modules(synthesis);
	synthesize_bpf_programs(synthesis);
	return true;
}

void synthesize_thread(struct synthesis *synthesis, pid_t pid, pid_t tid, const char *name)
{
	AUTO_FREE char *now = name ? nullptr : procfs_thread_name(pid, tid);
	if (!name && !now)
		return;
	char comm[16];
	snprintf(comm, sizeof(comm), "%s", name ?: now);
	struct record_trailer trailer = synthesis_trailer(synthesis, pid, tid);
	record_add_comm(&synthesis->records, &(struct comm_record){ pid, tid, .comm = comm },
			&trailer);
}

/* A line of maps is: START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH. */
static bool parse_mapping(char *line, struct mmap_record *ret)
{
	ret->start = strtoull(line, &line, 16);
	if (*line != '-')
		return false;
	ret->length = strtoull(line + 1, &line, 16) - ret->start;
	if (strnlen(line, 6) < 6)
		return false;
	ret->prot = (line[1] == 'r' ? PROT_READ : 0) | (line[2] == 'w' ? PROT_WRITE : 0) |
		    (line[3] == 'x' ? PROT_EXEC : 0);
	ret->flags = line[4] == 's' ? MAP_SHARED : MAP_PRIVATE;
	ret->pgoff = strtoull(line + 5, &line, 16);
	ret->major = strtoul(line, &line, 16);
	if (*line != ':')
		return false;
	ret->minor = strtoul(line + 1, &line, 16);
	ret->inode = strtoull(line, &line, 10);
	line += strspn(line, " ");
	/* The kernel's records do not have the names that programs give to anonymous memory. */
	ret->path = *line && !starts_with(line, "[anon:") ? line : "//anon";
	return true;
}

static void find_build_id(struct synthesis *synthesis, struct mmap_record *mapping, pid_t tid)
{
	struct build_id *known = (struct build_id *)keymap_at(
		&synthesis->build_ids,
		KEY(makedev(mapping->major, mapping->minor), mapping->inode));
	if (!known->size) {
		AUTO_CLOSE int fd = mapped_file_open(mapping, tid);
		if (fd >= 0)
			build_id_of_file(fd, known);
	}
	mapping->build_id = *known;
}

void synthesize_mappings(struct synthesis *synthesis, pid_t pid)
{
	pid_t tid = procfs_live_thread(pid);
	AUTO_FREE char *maps = file_read_string("/proc/%d/maps", tid);
	for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
		struct mmap_record mapping = { .pid = pid, .tid = pid };
		if (!parse_mapping(line, &mapping))
			continue;
		bool executable = mapping.prot & PROT_EXEC;
		if (!executable && !(synthesis->event->attr.mmap_data && mapping.prot))
			continue;
		if (executable && mapping.inode)
			find_build_id(synthesis, &mapping, tid);
		/* With its build id known, a deleted file cannot be mistaken for its successor. */
		if (mapping.build_id.size)
			line[mapping.path - line + mapped_file_name_length(mapping.path)] = '\0';
		add_mapping(synthesis, &mapping, PERF_RECORD_MISC_USER);
	}
}
