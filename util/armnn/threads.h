/* A client in another pid namespace names its threads by other numbers than the samples do. */
#pragma once

#include <sys/types.h>

#include "util/base/text.h"

/* Appends the body of a NOTE_THREADS for the threads that a process has now. */
void armnn_list_threads(pid_t pid, struct text *pairs);
