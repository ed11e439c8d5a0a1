/* The part of the recorder that drains AUX areas, where Arm SPE writes its records. */
#pragma once

#include "util/capture/recorder/recorder.h"

/* null if no event has an AUX area. */
struct recorder_part *spe_part_create(const struct record_options *options);
