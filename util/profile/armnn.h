/* The Arm NN runtimes whose streams a recording holds. */
#pragma once

#include "util/armnn/runtime.h"
#include "util/profile/profile.h"

struct armnn_runtimes {
	struct armnn_runtime *at; /* finished, in the order of their connections */
	size_t len, cap;
};

bool recording_has_armnn(const struct recording *recording);

/* Reads them, in a scan of its own: call it before any other. Refuses a recording without them. */
struct error *armnn_runtimes_load(struct profile *profile, struct armnn_runtimes *ret);
void armnn_runtimes_release(struct armnn_runtimes *runtimes);

/* A layer's name; "(unknown layer)" for ARMNN_NONE. Not escaped. */
const char *armnn_layer_name(const struct armnn_runtime *runtime, uint32_t layer);
/* null if it is not known. */
const char *armnn_layer_backend(const struct armnn_runtime *runtime, uint32_t layer);

/* Something to show on a timeline. */
struct armnn_mark {
	uint64_t time; /* on the samples' clock */
	uint32_t tid;
	enum {
		ARMNN_MARK_INFERENCE,
		ARMNN_MARK_LAYER,
		ARMNN_MARK_COUNTER
	} kind;
	const struct armnn_runtime *runtime;
	union {
		const struct armnn_span *span;
		const struct armnn_capture *capture;
	};
};

typedef VEC(struct armnn_mark) armnn_mark_vec;

/* By time, and within the profile's filters. Of a run of equal captures, only the first is listed
 * if they are 0 or absolute. */
void armnn_list_marks(const struct profile *profile, const struct armnn_runtimes *runtimes,
		      armnn_mark_vec *ret);
