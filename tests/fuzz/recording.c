/* The reader, the header and the raw dump, on any bytes. */
#include "tests/unit/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	exercise_reader(bytes, size);
	return 0;
}
