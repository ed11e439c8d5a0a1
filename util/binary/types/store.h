/*
 * A reader makes far more types than the answers name. Those that they do name are copied here,
 * each once, so that the reader can end.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/keymap.h"
#include "util/binary/types/type.h"

struct type_store {
	struct arena arena;
	struct keymap types; /* by a hash of all that they hold */
};

#define TYPE_STORE ((struct type_store){ .types = KEYMAP(1, 1) })
#define TYPE_COPIES KEYMAP(1, 1)

/* `copies` remembers what was copied from one reader, and starts as TYPE_COPIES. */
const struct data_type *type_store_keep(struct type_store *store, struct keymap *copies,
					const struct data_type *type);
void type_store_release(struct type_store *store);
