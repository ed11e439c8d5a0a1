#include "util/profile/trace.h"

#include "arch/arm64/spe/info.h"
#include "util/profile/spe/source.h"

/* A trace that is not decoded has no source. */
struct trace {
	struct spe_source *spe;
};

static const char *trace_type_name(uint32_t type)
{
	static const char *const names[] = { nullptr,	      "Intel PT", "Intel BTS",
					     "CoreSight",     "Arm SPE",  "s390 sampling",
					     "HiSilicon PTT", "VPA DTL" };
	return type && type < ARRAY_LEN(names) ? names[type] : "hardware";
}

struct error *trace_open(struct profile *profile, const uint8_t *info, struct trace **ret)
{
	struct cursor body = record_body(info);
	uint32_t type = cursor_u32(&body);
	cursor_u32(&body);
	struct trace trace = {};
	if (type == AUXTRACE_ARM_SPE)
		TRY(spe_source_open(profile, body, &trace.spe));
	else if (profile->options.itrace)
		return error_format("--itrace cannot decode the %s trace in '%s': use perf",
				    trace_type_name(type), profile->recording->path);
	else
		notice("the %s trace in '%s' is not decoded: only its ordinary samples count",
		       trace_type_name(type), profile->recording->path);
	*ret = xmemdup(&trace, sizeof(trace));
	return nullptr;
}

void trace_close(struct trace *trace)
{
	if (trace && trace->spe)
		spe_source_close(trace->spe);
	free(trace);
}

void trace_note(struct trace *trace, const uint8_t *record, uint64_t moment)
{
	if (trace->spe)
		spe_source_note(trace->spe, record, moment);
}

void trace_scan(struct trace *trace, struct scanner *scanner, const struct chunk *chunk)
{
	if (trace->spe)
		spe_source_scan(trace->spe, scanner, chunk);
}

uint64_t trace_earliest(const struct trace *trace, const struct chunk *chunk)
{
	return trace->spe ? spe_source_earliest(trace->spe, chunk) : UINT64_MAX;
}

bool trace_has_event(const struct trace *trace, const struct event *event)
{
	return trace && trace->spe && spe_source_has_event(trace->spe, event);
}

bool trace_has_operations(const struct trace *trace)
{
	return trace && trace->spe;
}

struct error *profile_needs_operations(const struct profile *profile)
{
	if (trace_has_operations(profile->trace))
		return nullptr;
	return error_format("'%s' does not describe single operations; record with -e arm_spe//, "
			    "on an Arm CPU that has SPE",
			    profile->recording->path);
}

void trace_describe_losses(const struct trace *trace, struct text *lines)
{
	if (trace && trace->spe)
		spe_source_describe_losses(trace->spe, lines);
}
