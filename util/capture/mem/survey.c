#include "util/capture/mem/survey.h"

#include "util/capture/mem/hardware.h"

static struct mem_offer offer_of(const struct mem_hardware *hardware, struct pmus *pmus,
				 struct arena *arena)
{
	struct mem_obstacle obstacle = mem_hardware_obstacle(hardware, pmus);
	struct mem_offer offer = { hardware, hardware->name, hardware->title,
				   .expected = obstacle.expected };
	if (obstacle.text) {
		offer.obstacle = arena_strdup(arena, obstacle.text);
		return offer;
	}
	AUTO_TEXT struct text events = {};
	mem_hardware_events(hardware, pmus,
			    (struct mem_request){ MEM_KIND_BOTH, hardware->latency.usual, true },
			    &events);
	offer.events = arena_strdup(arena, text_string(&events));
	return offer;
}

void mem_survey_take(struct mem_survey *ret)
{
	*ret = (struct mem_survey){};
	AUTO_PMUS struct pmus pmus = {};
	pmus_load(&pmus);
	AUTO_VEC mem_hardware_vec all = {};
	mem_hardware_list(&all);
	vec_for_each(hardware, &all)
		vec_push(&ret->offers, offer_of(*hardware, &pmus, &ret->arena));
	vec_push(&ret->offers, (struct mem_offer){ .name = "timer",
						   .title = "the timer",
						   .expected = true,
						   .events = "cpu-clock" });
	for (ret->best = ret->offers.at; ret->best->obstacle; ret->best++)
		if (ret->best->expected)
			ret->reason = ret->best->obstacle;
	if (ret->best->hardware)
		ret->reason = "it gives the address, level and latency of each sampled access";
}

void mem_survey_release(struct mem_survey *survey)
{
	vec_release(&survey->offers);
	arena_release(&survey->arena);
}
