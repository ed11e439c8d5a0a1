/*
 * Makes up a recording in a few lines:
 *
 *	struct made_up *file = made_up_create("x.data");
 *	made_up_event(file, "cycles", (struct perf_event_attr){ .sample_type = MADE_UP_FIELDS });
 *	made_up_comm(file, 10, 10, "worker");
 *	made_up_mmap(file, (struct mmap_record){ .pid = 10, .start = 0x1000, .length = 0x1000,
 *						 .path = "/bin/true" });
 *	made_up_sample(file, (struct sample){ .pid = 10, .ip = 0x1010 });
 *	made_up_finish(file);
 *
 * Add the events and edit `features` and `options` before the first record. A failure ends the
 * program, so this serves tools as well as tests.
 */
#pragma once

#include "util/data/record_build.h"
#include "util/data/writer.h"

#define MADE_UP_FIELDS                                                                             \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |            \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

/* For a sample's lists: .callchain = WORDS(PERF_CONTEXT_USER, 0x1010, 0x1020). */
#define WORDS(...)                                                                                 \
	((struct words){ (const uint8_t *)(const uint64_t[]){ __VA_ARGS__ },                       \
			 sizeof((const uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t) })

struct made_up {
	struct writer_options options;
	bool pipe; /* write the streamed form, into the file */
	/* At first: x86_64, with four CPUs in one node and 64-byte lines. */
	struct features features;
	event_vec events;
	uint64_t time;	    /* of the latest record; one with no time of its own comes 1 us later */
	struct text record; /* for made_up_emit() */
	struct writer *writer;
};

struct made_up *made_up_create(const char *path);
/* Changes the architecture: "aarch64". */
void made_up_machine(struct made_up *file, const char *machine);
/* Sets sample_id_all, and a period of 1 if there is none. The event's id is its index plus 1. */
struct event *made_up_event(struct made_up *file, const char *name, struct perf_event_attr attr);

void made_up_comm(struct made_up *file, uint32_t pid, uint32_t tid, const char *comm);
void made_up_exec(struct made_up *file, uint32_t pid, const char *comm);
/* Defaults: tid is pid, prot is r-x, flags are private. A pid of -1 maps the kernel. */
void made_up_mmap(struct made_up *file, struct mmap_record mmap);
/* A new thread if pid is ppid, else a new process. */
void made_up_fork(struct made_up *file, uint32_t ppid, uint32_t pid, uint32_t tid);
void made_up_exit(struct made_up *file, uint32_t pid, uint32_t tid);
void made_up_lost(struct made_up *file, uint64_t count);
/* Defaults: the first event, its id and period, user mode, tid is pid, and the next time. */
void made_up_sample(struct made_up *file, struct sample sample);
void made_up_round(struct made_up *file);

/* For other records: build one in `record` with a trailer at the next time, then emit it. */
struct record_trailer made_up_trailer(struct made_up *file, uint32_t pid, uint32_t tid);
void made_up_emit(struct made_up *file);
/* The started writer, for traces and build ids. */
struct writer *made_up_writer(struct made_up *file);

/* Completes the file, and frees `file`. */
void made_up_finish(struct made_up *file);
