#include "util/capture/mem/source.h"

#include <inttypes.h>

#include "arch/arch.h"
#include "util/capture/mem/hardware.h"
#include "util/capture/mem/survey.h"

static struct error *use_timer(struct mem_record_options *options, const char *reason)
{
	struct record_options *record = &options->record;
	if (!arch_host())
		return error_format("perch decodes the instructions of x86-64 and arm64 only");
	TRY(event_specs_parse(&record->events, "cpu-clock"));
	struct event_spec *spec = vec_last(&record->events);
	spec->stagger = true;
	spec->attr.mmap_data = 1;
	record->user_regs |= arch_host()->sampled_regs;
	record->sample_cpu = true;
	if (record->quiet)
		return nullptr;
	if (reason)
		notice("sampling with the timer, which gives no cache levels or latencies: %s",
		       reason);
	if (options->has_latency || (options->kinds && options->kinds != MEM_KIND_BOTH))
		notice("the timer cannot select by -t or --ldlat, and samples every access");
	if (record->data || record->weight || record->phys_data || record->data_page_size)
		notice("the timer has no values for -d, -W, --phys-data or --data-page-size; a "
		       "report finds addresses from the registers");
	return nullptr;
}

static struct error *choose_latency(const struct mem_record_options *options,
				    const struct mem_hardware *hardware, struct pmus *pmus,
				    uint64_t *ret)
{
	const struct mem_latency *latency = &hardware->latency;
	*ret = options->has_latency ? options->latency : latency->usual;
	if (!options->has_latency)
		return nullptr;
	if (options->kinds == MEM_KIND_STORES)
		return error_usage("--ldlat is for loads; leave it out, or sample loads too");
	if (!mem_hardware_filters_latency(hardware, pmus)) {
		if (!options->record.quiet)
			notice("this %s cannot select by --ldlat, and samples every latency",
			       hardware->title);
		return nullptr;
	}
	if (*ret > latency->most || (*ret && *ret < latency->least))
		return error_usage("--ldlat takes %u to %u cycles with %s", latency->least,
				   latency->most, hardware->title);
	return nullptr;
}

static struct error *use_hardware(struct mem_record_options *options,
				  const struct mem_hardware *hardware)
{
	struct record_options *record = &options->record;
	AUTO_PMUS struct pmus pmus = {};
	pmus_load(&pmus);
	struct mem_request request = { options->kinds ?: MEM_KIND_BOTH, .privileged = true };
	TRY(choose_latency(options, hardware, &pmus, &request.latency));
	AUTO_TEXT struct text events = {};
	enum mem_kinds kinds = mem_hardware_events(hardware, &pmus, request, &events);
	if (!kinds)
		return error_format("this %s cannot sample %s; use '--source timer'",
				    hardware->title,
				    request.kinds == MEM_KIND_LOADS ? "loads" : "stores");
	if (kinds & ~request.kinds && !record->quiet)
		notice("%s cannot select by -t, and samples every kind of operation",
		       hardware->title);
	if (request.kinds & ~kinds && !record->quiet)
		notice("this %s samples only %s", hardware->title,
		       kinds == MEM_KIND_LOADS ? "loads" : "stores");
	if (hardware->period_step)
		record->period = roundup(record->period, hardware->period_step);
	record->data = true;
	record->weight |= kinds & MEM_KIND_LOADS;
	record->phys_data |= options->for_sharing;
	TRY(event_specs_parse(&record->events, text_string(&events)));
	/* A thread's trace does not tell the CPU. */
	record->sample_cpu |= !record->events.at[0].has_aux || !record->target.per_thread;
	return nullptr;
}

static struct error *choose_events(struct mem_record_options *options,
				   const struct mem_survey *survey)
{
	const struct mem_offer *chosen = survey->best;
	vec_for_each(offer, &survey->offers)
		if (options->source && !strcmp(offer->name, options->source))
			chosen = offer;
	if (chosen->obstacle)
		return error_format("cannot sample with %s: %s; '--source %s' works here",
				    chosen->title, chosen->obstacle, survey->best->name);
	if (chosen->hardware)
		return use_hardware(options, chosen->hardware);
	return use_timer(options, options->source ? nullptr : survey->reason);
}

struct error *mem_record_run(struct mem_record_options *options, char *const *command,
			     struct record_result *ret)
{
	AUTO_MEM_SURVEY struct mem_survey survey;
	mem_survey_take(&survey);
	TRY(choose_events(options, &survey));
	return record_run(&options->record, &(struct record_job){ .command = command }, ret);
}
