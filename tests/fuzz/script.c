/* The scan, tracepoint formats and both forms of `script`, on any bytes. */
#include "tests/unit/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	setenv("PERCH_THREADS", "1", true);
	exercise_script(bytes, size);
	return 0;
}
