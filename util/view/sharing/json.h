/* Contended cache lines as JSON. Documentation/perch-c2c.md describes this interface. */
#pragma once

#include "util/analysis/sharing/sharing.h"
#include "util/view/json.h"

/* A new reference. */
json_t *sharing_json(const struct sharing *sharing);
