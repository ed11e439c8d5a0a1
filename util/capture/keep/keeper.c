#include "util/capture/keep/keeper.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>

#include "util/base/clock.h"
#include "util/base/strtab.h"
#include "util/binary/cache.h"
#include "util/binary/identity.h"
#include "util/capture/host/procfs.h"
#include "util/capture/keep/jit_maps.h"
#include "util/capture/keep/mapped_file.h"

enum {
	MOST_HELD_FILES = 256,
	DIGESTS_PER_SWEEP = 100,
};

struct file {
	struct mmap_record first; /* its first mapping: the path, and the build id or inode */
	uint64_t mapped_at;	  /* the earliest time */
	int held;		  /* open because only its process has a way to it, or -1 */
	bool reachable;		  /* held, or at its path */
	bool settled;
	struct build_id digest;		/* if it has no build id, until it is overwritten */
	struct timespec hashed_version; /* its time of change when it was last hashed */
};

struct span {
	uint64_t start, length;
	uint32_t file;
};

struct process {
	VEC(struct span) spans; /* of files that are not settled */
	pid_t parent;
	size_t jit_sought; /* the digests up to the last search for its map */
	bool has_jit;	   /* it has anonymous code, and its map has not been found */
	bool exited;	   /* by the last sweep */
};

struct keeper {
	bool copy, all;
	struct recording_clock clock;
	struct strtab file_keys; /* its ids index `files` */
	VEC(struct file) files;
	struct keymap pids; /* its ids index `processes` */
	VEC(struct process) processes;
	struct keymap earlier_pages; /* of the last digest: their mappings may have come since */
	struct jit_maps jit_maps;
	struct arena paths;
	size_t held_files, digests;
	bool kernel_settled;
	struct error *failure;
};

void sightings_release(struct sightings *sightings)
{
	text_release(&sightings->mappings);
	vec_release(&sightings->mapping_times);
	vec_release(&sightings->forks);
	keymap_release(&sightings->pages);
}

struct keeper *keeper_create(bool copy, bool all, const struct perf_event_attr *event)
{
	struct keeper *keeper = xmalloc(sizeof(*keeper));
	*keeper = (struct keeper){ .copy = copy,
				   .all = all,
				   .clock = { *event, clock_now(CLOCK_REALTIME_COARSE) },
				   .pids = KEYMAP(1, 0),
				   .earlier_pages = KEYMAP(2, 0) };
	return keeper;
}

void keeper_destroy(struct keeper *keeper)
{
	vec_for_each(file, &keeper->files)
		fd_drop(&file->held);
	vec_for_each(process, &keeper->processes)
		vec_release(&process->spans);
	vec_release(&keeper->files);
	vec_release(&keeper->processes);
	strtab_release(&keeper->file_keys);
	keymap_release(&keeper->pids);
	keymap_release(&keeper->earlier_pages);
	jit_maps_release(&keeper->jit_maps);
	arena_release(&keeper->paths);
	error_free(keeper->failure);
	free(keeper);
}

static void note_failure(struct keeper *keeper, struct error *error)
{
	keeper->failure = error_first(keeper->failure, error);
}

/* Valid until the next call. */
static struct process *process_of(struct keeper *keeper, uint32_t pid)
{
	uint32_t id = keymap_add(&keeper->pids, KEY(pid));
	vec_resize(&keeper->processes, keeper->pids.len);
	return &keeper->processes.at[id];
}

/* A short-lived process is gone before its records come, but its parent has the same mounts. */
static pid_t witness_of(struct keeper *keeper, uint32_t pid)
{
	pid_t parent = process_of(keeper, pid)->parent;
	return procfs_live_thread((pid_t)pid) ?: parent ? procfs_live_thread(parent) : 0;
}

static uint32_t file_of(struct keeper *keeper, const struct mmap_record *mapping)
{
	AUTO_FREE char *key = xasprintf("%s %lu %lu %s", build_id_text(&mapping->build_id).hex,
					mapping->inode, mapping->generation, mapping->path);
	uint32_t id = strtab_add(&keeper->file_keys, key);
	if (id == keeper->files.len) {
		struct file *file =
			vec_push(&keeper->files,
				 (struct file){ *mapping, .mapped_at = UINT64_MAX, .held = -1 });
		file->first.path = arena_strdup(&keeper->paths, mapping->path);
	}
	return id;
}

static bool is_vdso(const struct mmap_record *mapping)
{
	/* That of a 32-bit process is another one than perch's own. */
	return !strcmp(mapping->path, "[vdso]") && mapping->start >> 32;
}

static bool is_cached(const struct build_id *id)
{
	AUTO_FREE char *path = id->size ? cache_path(nullptr, id, "elf") : nullptr;
	return path && !access(path, F_OK);
}

static void settle_vdso(struct keeper *keeper, named_build_id_vec *found)
{
	struct named_build_id vdso = { .path = "[vdso]" };
	if (!build_id_of_vdso(&vdso.id))
		return;
	vec_push(found, vdso);
	if (keeper->copy)
		note_failure(keeper, cache_add_vdso(nullptr));
}

static const char *name_digest(struct keeper *keeper, const struct mmap_record *mapping)
{
	AUTO_FREE char *name = digest_name(mapping->path, mapping->inode, mapping->generation);
	return arena_strdup(&keeper->paths, name);
}

/* Overwritten in place, two programs have one inode. A digest of zeros then disowns them. */
static void disown(struct keeper *keeper, struct file *file, named_build_id_vec *found)
{
	vec_push(found, (struct named_build_id){ name_digest(keeper, &file->first),
						 { .size = file->digest.size } });
	file->digest.size = 0;
}

static void check_digest(struct keeper *keeper, struct file *file,
			 const struct mmap_record *mapping, named_build_id_vec *found)
{
	AUTO_CLOSE int fd = mapped_file_open(mapping, witness_of(keeper, mapping->pid));
	struct stat status;
	if (fd < 0 || fstat(fd, &status) ||
	    !memcmp(&status.st_ctim, &file->hashed_version, sizeof(status.st_ctim)))
		return;
	file->hashed_version = status.st_ctim;
	struct build_id now;
	bool is_digest;
	if (!identity_of_file(fd, &now, &is_digest) || !build_id_same(&now, &file->digest))
		disown(keeper, file, found);
}

static void settle(struct keeper *keeper, uint32_t pid, const struct span *span,
		   named_build_id_vec *found)
{
	struct file *file = &keeper->files.at[span->file];
	struct mmap_record mapping = file->first;
	file->settled = true;
	if (is_vdso(&mapping)) {
		settle_vdso(keeper, found);
		return;
	}
	mapping.start = span->start;
	mapping.length = span->length;
	struct named_build_id named = { .path = mapping.path, .id = mapping.build_id };
	bool wanted = !named.id.size || (keeper->copy && !is_cached(&named.id));
	AUTO_CLOSE int fd = file->held;
	keeper->held_files -= fd >= 0;
	file->held = -1;
	if (fd < 0 && wanted)
		fd = mapped_file_open(&mapping, witness_of(keeper, pid));
	bool is_digest = false;
	if (!named.id.size && (fd < 0 || !identity_of_file(fd, &named.id, &is_digest)))
		return;
	if (is_digest) {
		file->digest = named.id;
		if (mapped_file_changed_since(fd, file->mapped_at, &keeper->clock)) {
			disown(keeper, file, found);
			return;
		}
		named.path = name_digest(keeper, &mapping);
	}
	vec_push(found, named);
	if (!keeper->copy || !wanted)
		return;
	AUTO_FREE char *name = xstrndup(mapping.path, mapped_file_name_length(mapping.path));
	note_failure(keeper,
		     fd >= 0 ? cache_add_file(nullptr, fd, name, &named.id)
			     : error_format("'%s' was gone before it could be copied", name));
}

/* By its first sample, the last process that can reach a file may have exited. */
static void hold_if_out_of_sight(struct keeper *keeper, struct file *file,
				 const struct mmap_record *mapping)
{
	if (file->reachable || !keeper->copy || is_vdso(mapping) ||
	    keeper->held_files == MOST_HELD_FILES)
		return;
	pid_t tid = witness_of(keeper, mapping->pid);
	if (!tid)
		return;
	file->reachable = mapped_file_in_sight(mapping->path, tid) || is_cached(&mapping->build_id);
	if (file->reachable)
		return;
	file->held = mapped_file_open(mapping, tid);
	file->reachable = file->held >= 0;
	keeper->held_files += file->reachable;
}

static void add_span(struct process *process, struct span span)
{
	vec_for_each(known, &process->spans)
		if (known->file == span.file && known->start == span.start &&
		    known->length >= span.length)
			return;
	vec_push(&process->spans, span);
	process->exited = false;
}

static void digest_mapping(struct keeper *keeper, const struct mmap_record *mapping, uint64_t time,
			   named_build_id_vec *found)
{
	if (!strcmp(mapping->path, "//anon")) {
		process_of(keeper, mapping->pid)->has_jit = keeper->copy;
		return;
	}
	if (mapping->path[0] != '/' && !is_vdso(mapping))
		return;
	struct span span = { mapping->start, mapping->length, file_of(keeper, mapping) };
	struct file *file = &keeper->files.at[span.file];
	file->mapped_at = MIN(file->mapped_at, time);
	if (file->digest.size)
		check_digest(keeper, file, mapping, found);
	if (file->settled)
		return;
	if (keeper->all) {
		settle(keeper, mapping->pid, &span, found);
		return;
	}
	hold_if_out_of_sight(keeper, file, mapping);
	add_span(process_of(keeper, mapping->pid), span);
}

static void inherit_spans(struct keeper *keeper, const struct task_record *fork)
{
	process_of(keeper, fork->ppid);
	struct process *child = process_of(keeper, fork->pid);
	const struct process *parent = process_of(keeper, fork->ppid);
	vec_for_each(span, &parent->spans)
		if (!keeper->files.at[span->file].settled)
			add_span(child, *span);
	child->has_jit |= parent->has_jit;
}

static void digest_pages(struct keeper *keeper, const struct keymap *pages,
			 named_build_id_vec *found)
{
	for (uint32_t id = 0; id < pages->len; id++) {
		uint32_t pid = keymap_key(pages, id)[0];
		uint64_t address = keymap_key(pages, id)[1] << SIGHTING_PAGE_BITS;
		struct process *process = process_of(keeper, pid);
		for (size_t i = process->spans.len; i--;) {
			struct span *span = &process->spans.at[i];
			const struct file *file = &keeper->files.at[span->file];
			if (!file->settled && address - span->start < span->length)
				settle(keeper, pid, span, found);
			if (file->settled)
				*span = process->spans.at[--process->spans.len];
		}
		if (process->has_jit && process->jit_sought <= keeper->digests) {
			process->has_jit = !jit_maps_hold(&keeper->jit_maps, (pid_t)pid);
			process->jit_sought = keeper->digests + 1;
		}
	}
}

/* Forgets the processes that two sweeps in a row find gone, so that memory stays flat. */
static void sweep(struct keeper *keeper)
{
	struct keymap pids = KEYMAP(1, 0);
	for (uint32_t id = 0; id < keeper->pids.len; id++) {
		struct process process = keeper->processes.at[id];
		const uint64_t *pid = keymap_key(&keeper->pids, id);
		bool exited = (pid_t)*pid > 0 && kill((pid_t)*pid, 0) && errno == ESRCH;
		if (exited && process.exited) {
			vec_release(&process.spans);
			continue;
		}
		process.exited = exited;
		keeper->processes.at[keymap_add(&pids, pid)] = process;
	}
	keymap_release(&keeper->pids);
	keeper->pids = pids;
	keeper->processes.len = pids.len;
}

static int compare_times(const void *a, const void *b)
{
	return COMPARE(((const struct task_record *)a)->time,
		       ((const struct task_record *)b)->time);
}

void keeper_digest(struct keeper *keeper, struct sightings *sightings, named_build_id_vec *found)
{
	vec_sort(&sightings->forks, compare_times);
	vec_for_each(fork, &sightings->forks)
		process_of(keeper, fork->pid)->parent = (pid_t)fork->ppid;
	const uint64_t *time = sightings->mapping_times.at;
	for_each_record(record, sightings->mappings.at, sightings->mappings.len) {
		struct mmap_record mapping;
		if (mmap_record_decode(record, &mapping))
			digest_mapping(keeper, &mapping, *time, found);
		time++;
	}
	vec_for_each(fork, &sightings->forks)
		inherit_spans(keeper, fork);
	if (sightings->mappings.len || sightings->forks.len)
		digest_pages(keeper, &keeper->earlier_pages, found);
	digest_pages(keeper, &sightings->pages, found);
	if (sightings->kernel && keeper->copy && !keeper->kernel_settled)
		note_failure(keeper, cache_add_kallsyms(nullptr));
	keeper->kernel_settled |= sightings->kernel;
	if (++keeper->digests % DIGESTS_PER_SWEEP == 0)
		sweep(keeper);

	struct keymap spent = keeper->earlier_pages;
	keeper->earlier_pages = sightings->pages;
	keymap_clear(&spent);
	sightings->pages = spent;
	sightings->mappings.len = sightings->mapping_times.len = sightings->forks.len = 0;
	sightings->kernel = false;
}

struct error *keeper_finish(struct keeper *keeper)
{
	note_failure(keeper, jit_maps_copy(&keeper->jit_maps));
	return STEAL(keeper->failure);
}
