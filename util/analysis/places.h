/* Work on many distinct places at once. `places` has packed places as its keys. */
#pragma once

#include "util/binary/lines.h"
#include "util/profile/scan.h"

static inline struct place places_get(const struct keymap *places, uint32_t id)
{
	return place_unpack(keymap_key(places, id));
}

static inline struct binary *place_binary(const struct machine *machine, struct place place)
{
	return machine_dso(machine, place.dso)->binary;
}

/* Loads the symbols of every binary that the places are in, in parallel. */
void places_load_symbols(const struct machine *machine, const struct keymap *places);

/* Gives each place's innermost source frame or null, as binary_sources() does. */
void places_find_sources(const struct machine *machine, const struct keymap *places,
			 bool inlines_only, const struct source_frame **ret);

/* The frame that a place with an inline level stands for; else the function's own. Or null. */
const struct source_frame *place_source(const struct machine *machine, struct place place,
					bool inlines_only);
