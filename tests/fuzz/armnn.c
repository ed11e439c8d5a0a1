/* An Arm NN stream, through the handshake and everything that a report makes of it. */
#include <assert.h>

#include "util/analysis/inferences.h"
#include "util/armnn/handshake.h"
#include "util/armnn/runtime.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	AUTO_TEXT struct text text = {};
	AUTO(armnn_handshake_release) struct armnn_handshake handshake = { .timeline = true };
	armnn_handshake_reply(&handshake, bytes, size, &text);

	AUTO(armnn_runtime_release) struct armnn_runtime runtime;
	armnn_runtime_init(&runtime, 1);
	struct armnn_note note;
	if (armnn_note_decode(cursor_over(bytes, size), &note))
		armnn_runtime_add(&runtime, &note);
	note = (struct armnn_note){ NOTE_RECEIVED, .now = { { UINT64_MAX, UINT64_MAX }, 1 },
				    cursor_over(bytes, size) };
	armnn_runtime_add(&runtime, &note);
	armnn_runtime_finish(&runtime);
	armnn_runtime_describe_gaps(&runtime, &text);
	vec_for_each(span, &runtime.timeline.executions)
		assert(span->layer == ARMNN_NONE || span->layer < runtime.timeline.layers.len);
	AUTO(inference_times_release) struct inference_times times;
	inference_times_find(&times, &runtime.timeline);
	return 0;
}
