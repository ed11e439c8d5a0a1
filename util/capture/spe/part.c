#include "util/capture/spe/part.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "util/capture/spe/events.h"
#include "util/data/aux_records.h"
#include "util/data/record_build.h"

enum {
	DEFAULT_SIZE = 4 << 20,
	LEAST_PAGES = 2,
	/* The head moves only when the hardware stops, so this much is lost if perch is killed. */
	LARGEST_WATERMARK = 256 << 10,
	/* Leaves half of an ordinary user's locked memory for the AUX area. */
	UNPRIVILEGED_RING = 256 << 10,
	/* The kernel says that it is out of room a moment before it disables the event. */
	PASSES_TO_REVIVE = 2,
};

struct area {
	uint8_t *bytes;	       /* null on a CPU without SPE */
	unsigned int revivals; /* the passes that must still enable its events */
};

struct aux_part {
	struct recorder_part part;
	VEC(struct area) areas; /* by ring */
	size_t size;
	uint64_t drained;
	struct aux_losses losses;
};

static struct aux_part *aux_of(struct recorder_part *part)
{
	return (struct aux_part *)part;
}

static bool writes_aux(const struct recorder *recorder, const struct ring_member *member)
{
	return recorder->specs->at[member->event].has_aux;
}

static struct error *configure(struct recorder_part *part, struct recorder *recorder)
{
	const struct record_options *options = recorder->options;
	vec_for_each(spec, recorder->specs)
		if (spec->has_aux && !spec_is_spe(spec))
			return error_usage("cannot record '%s': Arm SPE is the only hardware trace "
					   "that perch has; use perf",
					   spec->name);
	TRY(spe_events_configure(recorder->specs, options, recorder->target->per_thread));

	size_t page = getpagesize();
	size_t size = MAX(options->aux_pages ?: DEFAULT_SIZE / page, LEAST_PAGES) * page;
	aux_of(part)->size = size;
	/* An ordinary user's area may shrink; the kernel's default mark is half of any size. */
	bool privileged = !geteuid();
	vec_for_each(spec, recorder->specs)
		if (spec->has_aux && privileged)
			spec->attr.aux_watermark = MIN(size / 2, LARGEST_WATERMARK);
	if (!privileged)
		recorder->ring_pages = MAX(UNPRIVILEGED_RING / page, 1);
	recorder->switch_events |= !recorder->target->per_thread;
	recorder->cache_all_binaries = true;
	return nullptr;
}

/* perf takes the thread of a trace from its ring only if no event at all has times. */
static bool refit(struct recorder_part *part, struct recorder *recorder)
{
	bool edited = false;
	vec_for_each(spec, recorder->specs) {
		if (recorder->target->per_thread && spec->attr.sample_type & PERF_SAMPLE_TIME) {
			spec->attr.sample_type &= ~(uint64_t)PERF_SAMPLE_TIME;
			edited = true;
		}
	}
	return edited;
}

static void unmap_areas(struct aux_part *aux)
{
	vec_for_each(area, &aux->areas)
		if (area->bytes)
			munmap(STEAL(area->bytes), aux->size);
}

/* Gives the errno, or 0. */
static int map_areas(struct aux_part *aux, const struct recorder *recorder)
{
	vec_for_each(ring, &recorder->rings) {
		if (!writes_aux(recorder, ring->members.at))
			continue;
		ring->page->aux_offset = ring->mapped_size;
		ring->page->aux_size = aux->size;
		/* Mapped read-only, it would be a snapshot that overwrites itself. */
		void *bytes = mmap(nullptr, aux->size, PROT_READ | PROT_WRITE, MAP_SHARED,
				   ring->members.at[0].fd, (off_t)ring->mapped_size);
		if (bytes == MAP_FAILED) {
			int code = errno;
			unmap_areas(aux);
			return code;
		}
		aux->areas.at[ring->index].bytes = bytes;
	}
	return 0;
}

static struct error *prepare(struct recorder_part *part, struct recorder *recorder)
{
	struct aux_part *aux = aux_of(part);
	vec_resize(&aux->areas, recorder->rings.len);
	size_t asked = aux->size;
	for (int code; (code = map_areas(aux, recorder)); aux->size /= 2) {
		bool least = aux->size <= LEAST_PAGES * (size_t)getpagesize();
		if (code == EPERM && least)
			return error_format(
				"cannot lock a trace buffer in memory: use a smaller -m, or "
				"raise 'ulimit -l' or kernel.perf_event_mlock_kb");
		if (least || (code != EPERM && code != ENOMEM))
			return error_errno(code, "cannot map a trace buffer of %zu KiB",
					   aux->size >> 10);
	}
	if (aux->size < asked && recorder->options->aux_pages && !recorder->options->quiet)
		notice("trace buffers have %zu KiB each: no more could be locked ('ulimit -l')",
		       aux->size >> 10);
	return nullptr;
}

/* The kernel changes these fields under a sequence lock. */
static struct time_conv_record read_clock(const struct perf_event_mmap_page *page)
{
#define LOAD(field) __atomic_load_n(&page->field, __ATOMIC_ACQUIRE)
	for (;;) {
		uint32_t sequence = LOAD(lock);
		const struct perf_event_mmap_page flags = { .capabilities = LOAD(capabilities) };
		struct time_conv_record clock = {
			.header = { .type = RECORD_TIME_CONV, .size = sizeof(clock) },
			.shift = LOAD(time_shift),
			.mult = LOAD(time_mult),
			.zero = LOAD(time_zero),
			.cycles = LOAD(time_cycles),
			.mask = LOAD(time_mask),
			.has_zero = flags.cap_user_time_zero,
			.is_short = flags.cap_user_time_short,
		};
		if (LOAD(lock) == sequence && sequence % 2 == 0)
			return clock;
	}
#undef LOAD
}

static struct error *start(struct recorder_part *part, struct recorder *recorder)
{
	AUTO_TEXT struct text records = {};
	struct time_conv_record clock = read_clock(recorder->rings.at[0].page);
	if (clock.has_zero)
		text_add(&records, &clock, sizeof(clock));
	else if (!recorder->target->per_thread)
		return error_format(
			"this kernel does not convert SPE timestamps: use --per-thread");

	AUTO(spe_info_release) struct spe_info info = {};
	spe_events_describe(recorder->specs, &recorder->target->online, &info);
	AUTO_VEC u64_vec words = {};
	spe_info_encode(&info, &words);
	size_t header = record_begin(&records, RECORD_AUXTRACE_INFO, 0);
	put_u32(&records, AUXTRACE_ARM_SPE);
	put_u32(&records, 0);
	text_add(&records, words.at, words.len * sizeof(*words.at));
	record_end(&records, header, nullptr);
	recorder_write(recorder, records.at, records.len);
	return nullptr;
}

static void inspect(struct recorder_part *part, const struct ring *ring, const uint8_t *record)
{
	struct aux_part *aux = aux_of(part);
	struct aux_record added;
	if (record_type(record) != PERF_RECORD_AUX || !aux_record_decode(record, &added))
		return;
	aux_losses_add(&aux->losses, &added);
	if (added.flags & PERF_AUX_FLAG_TRUNCATED)
		aux->areas.at[ring->index].revivals = PASSES_TO_REVIVE;
}

/* Gives the number of bytes. */
static size_t drain(const struct aux_part *aux, struct recorder *recorder, const struct ring *ring)
{
	uint8_t *bytes = aux->areas.at[ring->index].bytes;
	uint64_t head = __atomic_load_n(&ring->page->aux_head, __ATOMIC_ACQUIRE);
	uint64_t tail = ring->page->aux_tail;
	size_t size = MIN(head - tail, aux->size), offset = tail % aux->size;
	if (!size)
		return 0;
	size_t before_wrap = MIN(size, aux->size - offset);
	const struct iovec pieces[] = { { bytes + offset, before_wrap },
					{ bytes, size - before_wrap } };
	struct trace_header header = { tail, head, ring->index, ring->tid, ring->cpu };
	recorder_write_trace(recorder, &header, pieces, ARRAY_LEN(pieces));
	__atomic_store_n(&ring->page->aux_tail, head, __ATOMIC_SEQ_CST);
	return size;
}

static void pass(struct recorder_part *part, struct recorder *recorder)
{
	struct aux_part *aux = aux_of(part);
	vec_for_each(ring, &recorder->rings) {
		struct area *area = &aux->areas.at[ring->index];
		if (!area->bytes)
			continue;
		size_t drained = drain(aux, recorder, ring);
		aux->drained += drained;
		/* The record that tells of a truncation can itself be lost, so any drain revives.
		 */
		if (!recorder->sampling || (!drained && !area->revivals))
			continue;
		area->revivals -= area->revivals > 0;
		vec_for_each(member, &ring->members)
			if (writes_aux(recorder, member))
				ioctl(member->fd, PERF_EVENT_IOC_ENABLE, 0);
	}
}

static void finish(struct recorder_part *part, struct recorder *recorder)
{
	AUTO_TEXT struct text lines = {};
	if (!recorder->options->quiet)
		aux_losses_describe(&aux_of(part)->losses, &lines);
	for (const char *line = text_string(&lines); *line; line = strchr(line, '\n') + 1)
		notice("%.*s", (int)strcspn(line, "\n"), line);
}

static void describe(const struct recorder_part *part, struct text *line)
{
	text_printf(line, ", %.3f MB of SPE records",
		    (double)((const struct aux_part *)part)->drained / (1 << 20));
}

static void destroy(struct recorder_part *part)
{
	struct aux_part *aux = aux_of(part);
	unmap_areas(aux);
	vec_release(&aux->areas);
	free(aux);
}

static const struct recorder_hooks hooks = {
	.configure = configure,
	.refit = refit,
	.prepare = prepare,
	.start = start,
	.inspect = inspect,
	.pass = pass,
	.finish = finish,
	.describe = describe,
	.destroy = destroy,
};

struct recorder_part *spe_part_create(const struct record_options *options)
{
	vec_for_each(spec, &options->events)
		if (spec->has_aux)
			return xmemdup(&(struct aux_part){ .part = { &hooks } },
				       sizeof(struct aux_part));
	return nullptr;
}
