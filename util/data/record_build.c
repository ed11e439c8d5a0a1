#include "util/data/record_build.h"

#include <limits.h>
#include <sys/mman.h>

#include "util/data/branch.h"

enum {
	PLACES_IN_RECORD = (UINT16_MAX - 16) / sizeof(struct id_place),
};

void put_padding(struct text *out, size_t start, size_t alignment)
{
	text_repeat(out, 0, (long)((alignment - (out->len - start) % alignment) % alignment));
}

static void put_pair(struct text *out, uint32_t first, uint32_t second)
{
	put_u32(out, first);
	put_u32(out, second);
}

/* The limit keeps a record within its 16-bit size. */
static void put_name(struct text *out, const char *name)
{
	text_add(out, name, strnlen(name, PATH_MAX - 1));
	text_putc(out, 0);
}

static void put_trailer(struct text *out, const struct record_trailer *trailer)
{
	uint64_t type = trailer->event->attr.sample_type;
	if (type & PERF_SAMPLE_TID)
		put_pair(out, trailer->pid, trailer->tid);
	if (type & PERF_SAMPLE_TIME)
		put_u64(out, trailer->time);
	if (type & PERF_SAMPLE_ID)
		put_u64(out, trailer->id);
	if (type & PERF_SAMPLE_STREAM_ID)
		put_u64(out, trailer->id);
	if (type & PERF_SAMPLE_CPU)
		put_pair(out, trailer->cpu, 0);
	if (type & PERF_SAMPLE_IDENTIFIER)
		put_u64(out, trailer->id);
}

size_t record_begin(struct text *out, uint32_t type, uint16_t misc)
{
	size_t start = out->len;
	const struct perf_event_header header = { .type = type, .misc = misc };
	text_add(out, &header, sizeof(header));
	return start;
}

void record_end_unpadded(struct text *out, size_t start)
{
	uint16_t size = out->len - start;
	memcpy(out->at + start + offsetof(struct perf_event_header, size), &size, sizeof(size));
}

void record_end(struct text *out, size_t start, const struct record_trailer *trailer)
{
	put_padding(out, start, 8);
	if (trailer && trailer->event->attr.sample_id_all)
		put_trailer(out, trailer);
	record_end_unpadded(out, start);
}

void record_add_comm(struct text *out, const struct comm_record *comm,
		     const struct record_trailer *trailer)
{
	size_t start =
		record_begin(out, PERF_RECORD_COMM, comm->exec ? PERF_RECORD_MISC_COMM_EXEC : 0);
	put_pair(out, comm->pid, comm->tid);
	put_name(out, comm->comm);
	record_end(out, start, trailer);
}

void record_add_mmap(struct text *out, const struct mmap_record *mmap, uint16_t mode,
		     const struct record_trailer *trailer)
{
	uint16_t misc = mode;
	if (mmap->build_id.size)
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	if (mode == PERF_RECORD_MISC_USER && !(mmap->prot & PROT_EXEC))
		misc |= PERF_RECORD_MISC_MMAP_DATA;
	size_t start = record_begin(out, PERF_RECORD_MMAP2, misc);
	put_pair(out, mmap->pid, mmap->tid);
	put_u64(out, mmap->start);
	put_u64(out, mmap->length);
	put_u64(out, mmap->pgoff);
	if (mmap->build_id.size) {
		text_add(out, (const uint8_t[4]){ mmap->build_id.size }, 4);
		text_add(out, mmap->build_id.bytes, sizeof(mmap->build_id.bytes));
	} else {
		put_pair(out, mmap->major, mmap->minor);
		put_u64(out, mmap->inode);
		put_u64(out, mmap->generation);
	}
	put_pair(out, mmap->prot, mmap->flags);
	put_name(out, mmap->path);
	record_end(out, start, trailer);
}

void record_add_task(struct text *out, uint32_t type, uint16_t misc, const struct task_record *task,
		     const struct record_trailer *trailer)
{
	size_t start = record_begin(out, type, misc);
	put_pair(out, task->pid, task->ppid);
	put_pair(out, task->tid, task->ptid);
	put_u64(out, task->time);
	record_end(out, start, trailer);
}

void record_add_ksymbol(struct text *out, const struct ksymbol_record *ksymbol,
			const struct record_trailer *trailer)
{
	size_t start = record_begin(out, PERF_RECORD_KSYMBOL, 0);
	put_u64(out, ksymbol->start);
	put_u32(out, ksymbol->length);
	put_u16(out, PERF_RECORD_KSYMBOL_TYPE_BPF);
	put_u16(out, ksymbol->removed ? PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER : 0);
	put_name(out, ksymbol->name);
	record_end(out, start, trailer);
}

void record_add_lost(struct text *out, uint64_t count, const struct record_trailer *trailer)
{
	size_t start = record_begin(out, PERF_RECORD_LOST, 0);
	put_u64(out, trailer->id);
	put_u64(out, count);
	record_end(out, start, trailer);
}

static void put_words(struct text *out, struct words words)
{
	text_add(out, words.bytes, words.count * sizeof(uint64_t));
}

static void put_regs(struct text *out, const struct sample_regs *regs)
{
	put_u64(out, regs->abi);
	if (regs->abi)
		put_words(out, regs->values);
}

static void put_raw(struct text *out, struct cursor raw)
{
	size_t start = out->len;
	put_u32(out, roundup(raw.left + sizeof(uint32_t), 8) - sizeof(uint32_t));
	text_add(out, raw.at, raw.left);
	put_padding(out, start, 8);
}

static void put_branches(struct text *out, const struct sample *sample)
{
	put_u64(out, branch_count(sample));
	if (sample->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
		put_u64(out, sample->branch_index);
	put_words(out, sample->branches);
	put_words(out, sample->branch_counters);
}

static void put_stack(struct text *out, struct cursor stack)
{
	size_t start = out->len;
	put_u64(out, roundup(stack.left, 8));
	if (!stack.left)
		return;
	text_add(out, stack.at, stack.left);
	put_padding(out, start, 8);
	put_u64(out, stack.left);
}

static void put_if(struct text *out, uint64_t recorded, uint64_t value)
{
	if (recorded)
		put_u64(out, value);
}

static void put_sample_head(struct text *out, const struct sample *sample, uint64_t type)
{
	put_if(out, type & PERF_SAMPLE_IDENTIFIER, sample->id);
	put_if(out, type & PERF_SAMPLE_IP, sample->ip);
	if (type & PERF_SAMPLE_TID)
		put_pair(out, sample->pid, sample->tid);
	put_if(out, type & PERF_SAMPLE_TIME, sample->time);
	put_if(out, type & PERF_SAMPLE_ADDR, sample->addr);
	put_if(out, type & PERF_SAMPLE_ID, sample->id);
	put_if(out, type & PERF_SAMPLE_STREAM_ID, sample->stream_id);
	if (type & PERF_SAMPLE_CPU)
		put_pair(out, sample->cpu, 0);
	put_if(out, type & PERF_SAMPLE_PERIOD, sample->period);
}

static void put_sample_lists(struct text *out, const struct sample *sample, uint64_t type)
{
	if (type & PERF_SAMPLE_READ)
		text_add(out, sample->read.at, sample->read.left);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		put_u64(out, sample->callchain.count);
		put_words(out, sample->callchain);
	}
	if (type & PERF_SAMPLE_RAW)
		put_raw(out, sample->raw);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		put_branches(out, sample);
	if (type & PERF_SAMPLE_REGS_USER)
		put_regs(out, &sample->user_regs);
	if (type & PERF_SAMPLE_STACK_USER)
		put_stack(out, sample->stack);
}

static void put_sample_tail(struct text *out, const struct sample *sample, uint64_t type)
{
	if (type & PERF_SAMPLE_WEIGHT_STRUCT)
		put_u64(out, (uint32_t)sample->weight | (uint64_t)sample->insn_latency << 32 |
				     (uint64_t)sample->retire_latency << 48);
	else
		put_if(out, type & PERF_SAMPLE_WEIGHT, sample->weight);
	put_if(out, type & PERF_SAMPLE_DATA_SRC, sample->data_src);
	put_if(out, type & PERF_SAMPLE_TRANSACTION, sample->transaction);
	if (type & PERF_SAMPLE_REGS_INTR)
		put_regs(out, &sample->intr_regs);
	put_if(out, type & PERF_SAMPLE_PHYS_ADDR, sample->phys_addr);
	put_if(out, type & PERF_SAMPLE_CGROUP, sample->cgroup);
	put_if(out, type & PERF_SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
	put_if(out, type & PERF_SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
	put_if(out, type & PERF_SAMPLE_AUX, 0);
}

bool record_add_sample(struct text *out, const struct sample *sample)
{
	uint64_t type = sample->event->attr.sample_type;
	size_t start = record_begin(out, PERF_RECORD_SAMPLE, sample->misc);
	put_sample_head(out, sample, type);
	put_sample_lists(out, sample, type);
	put_sample_tail(out, sample, type);
	record_end(out, start, nullptr);
	if (out->len - start <= UINT16_MAX)
		return true;
	out->len = start;
	return false;
}

void record_add_id_index(struct text *out, const struct id_place *places, size_t count)
{
	for (size_t done = 0; done < count; done += PLACES_IN_RECORD) {
		size_t here = MIN(count - done, PLACES_IN_RECORD);
		size_t start = record_begin(out, RECORD_ID_INDEX, 0);
		put_u64(out, here);
		text_add(out, places + done, here * sizeof(*places));
		record_end(out, start, nullptr);
	}
}
