/* `record --armnn`: receives Arm NN's stream, and stores it beside the samples. */
#pragma once

#include "util/capture/recorder/recorder.h"

/* null unless the options ask for it. */
struct recorder_part *armnn_part_create(const struct record_options *options);
