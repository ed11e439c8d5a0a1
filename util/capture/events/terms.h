/* What an event's terms and modifiers mean. */
#pragma once

#include "util/capture/events/event_spec.h"
#include "util/capture/events/generic.h"
#include "util/capture/events/pmu.h"
#include "util/capture/events/syntax.h"

/* One event in the making. */
struct event_draft {
	const struct syntax *syntax;
	const struct pmu *pmu; /* whose format and events the terms may name, or null */
	bool hybrid;	       /* the machine has more than one kind of core */
	struct arena *arena;   /* for the strings of `spec` */
	struct event_spec *spec;
};

/* Makes the event a generic one, counted by the draft's PMU if it has one. */
void draft_set_generic(const struct event_draft *draft, const struct generic_event *generic);
/*
 * Applies the sysfs event `alias`, if it is not null, and the terms. Explicit values win over those
 * of a named event, whatever their order.
 */
struct error *draft_apply_terms(const struct event_draft *draft, const struct word *alias,
				const term_vec *terms);
/* Applies an event's own modifiers together with its group's. */
struct error *draft_apply_modifiers(const struct event_draft *draft, struct word own,
				    struct word group, bool leader);
