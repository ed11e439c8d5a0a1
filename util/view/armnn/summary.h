/* `report --armnn`, and Arm NN's part of `report --header`. */
#pragma once

#include "util/profile/armnn.h"

void armnn_print_summary(const struct armnn_runtimes *runtimes, FILE *out);
void armnn_print_json(const struct armnn_runtimes *runtimes, FILE *out);
/* Each stream's metadata and version table, as comments. */
void armnn_print_metadata(const struct armnn_runtimes *runtimes, FILE *out);

/* A counter's name, with its core if it has one. */
void text_add_counter(struct text *text, const struct armnn_counter *counter);
