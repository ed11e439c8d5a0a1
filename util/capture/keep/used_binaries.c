#include "util/capture/keep/used_binaries.h"

#include "util/base/workers.h"
#include "util/capture/keep/keeper.h"

enum {
	/* Addresses alone are handed on no more often: waking a thread costs more than they do. */
	QUIET_HANDOVER_NS = 50 * 1000 * 1000,
};

struct used_binaries {
	struct sightings noted;	    /* the caller's */
	uint64_t newest, handed_at; /* the times of samples */

	pthread_t thread;
	bool running;
	struct keeper *keeper; /* the thread's */

	pthread_mutex_t lock; /* over the rest */
	pthread_cond_t wake;
	struct sightings handed; /* the thread's while it is busy */
	bool busy, closing;
	named_build_id_vec found;
};

static void *keep_binaries(void *argument)
{
	struct used_binaries *used = argument;
	AUTO_VEC named_build_id_vec found = {};
	for (;;) {
		{
			HOLD(&used->lock);
			while (!used->busy && !used->closing)
				pthread_cond_wait(&used->wake, &used->lock);
			if (!used->busy)
				return nullptr;
		}
		found.len = 0;
		keeper_digest(used->keeper, &used->handed, &found);
		HOLD(&used->lock);
		vec_append(&used->found, found.at, found.len);
		used->busy = false;
	}
}

struct error *used_binaries_start(const struct used_binaries_options *options,
				  struct used_binaries **ret)
{
	struct used_binaries *used = xmalloc(sizeof(*used));
	*used = (struct used_binaries){
		.noted = SIGHTINGS,
		.handed = SIGHTINGS,
		.keeper = keeper_create(options->copy, options->all, options->event),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.wake = PTHREAD_COND_INITIALIZER,
	};
	used->noted.kernel = options->all && options->kernel_sampled;
	int code = pthread_create(&used->thread, nullptr, keep_binaries, used);
	used->running = !code;
	*ret = used;
	return code ? error_errno(code, "cannot start a thread") : nullptr;
}

/* `last_page` saves a look-up for the next address in the same page. */
static void see_address(struct sightings *noted, uint32_t pid, uint64_t address,
			uint64_t *last_page)
{
	uint64_t page = address >> SIGHTING_PAGE_BITS;
	if (address >> 63)
		noted->kernel |= address < PERF_CONTEXT_MAX;
	else if (page != *last_page)
		keymap_add_sized(&noted->pages, KEY(pid, page), 2);
	*last_page = page;
}

void used_binaries_see_sample(struct used_binaries *used, const struct sample *sample)
{
	struct sightings *noted = &used->noted;
	uint64_t last_page = 0;
	used->newest = MAX(used->newest, sample->time);
	see_address(noted, sample->pid, sample->ip, &last_page);
	for (uint32_t i = 0; i < sample->callchain.count; i++)
		see_address(noted, sample->pid, words_get(sample->callchain, i), &last_page);
	for (uint32_t i = 0; i < sample->branches.count; i++)
		if (i % 3 != 2)
			see_address(noted, sample->pid, words_get(sample->branches, i), &last_page);
}

void used_binaries_see_record(struct used_binaries *used, const struct event *event,
			      const uint8_t *record)
{
	uint16_t misc = record_misc(record);
	struct task_record task;
	if (record_type(record) == PERF_RECORD_MMAP2 && !(misc & PERF_RECORD_MISC_MMAP_DATA) &&
	    (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER) {
		struct record_trailer trailer;
		record_trailer_decode(event, record, &trailer);
		text_add(&used->noted.mappings, record, record_size(record));
		vec_push(&used->noted.mapping_times, trailer.time);
	} else if (record_type(record) == PERF_RECORD_FORK && task_record_decode(record, &task) &&
		   task.pid != task.ppid) {
		vec_push(&used->noted.forks, task);
	}
}

void used_binaries_end_round(struct used_binaries *used)
{
	const struct sightings *noted = &used->noted;
	bool overdue = !used->newest || used->newest - used->handed_at >= QUIET_HANDOVER_NS;
	if (!noted->mappings.len && !((noted->pages.len || noted->kernel) && overdue))
		return;
	HOLD(&used->lock);
	if (used->busy)
		return;
	struct sightings empty = used->handed;
	used->handed = used->noted;
	used->noted = empty;
	used->handed_at = used->newest;
	used->busy = true;
	pthread_cond_signal(&used->wake);
}

bool used_binaries_next_id(struct used_binaries *used, struct named_build_id *ret)
{
	HOLD(&used->lock);
	if (!used->found.len)
		return false;
	*ret = used->found.at[--used->found.len];
	return true;
}

static void end_thread(struct used_binaries *used)
{
	if (!used->running)
		return;
	{
		HOLD(&used->lock);
		used->closing = true;
		pthread_cond_signal(&used->wake);
	}
	pthread_join(used->thread, nullptr);
	used->running = false;
}

struct error *used_binaries_finish(struct used_binaries *used)
{
	end_thread(used);
	keeper_digest(used->keeper, &used->noted, &used->found);
	return keeper_finish(used->keeper);
}

void used_binaries_destroy(struct used_binaries *used)
{
	end_thread(used);
	keeper_destroy(used->keeper);
	sightings_release(&used->noted);
	sightings_release(&used->handed);
	vec_release(&used->found);
	free(used);
}
