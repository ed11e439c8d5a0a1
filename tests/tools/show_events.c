/* usage: show_events EVENTS. Prints what each event resolves to; a field that is 0 is left out. */
#include "util/base/parse.h"
#include "util/capture/events/event_spec.h"

static void add_number(struct text *line, const char *name, uintmax_t value)
{
	if (value)
		text_printf(line, " %s=%#jx", name, value);
}

#define ATTR(field) add_number(line, #field, spec->attr.field)
#define SPEC(field) add_number(line, #field, spec->field)

static void add_spec(struct text *line, const struct event_spec *spec)
{
	text_puts(line, spec->name);
	ATTR(type);
	ATTR(config);
	ATTR(sample_period);
	ATTR(pinned);
	ATTR(exclusive);
	ATTR(exclude_user);
	ATTR(exclude_kernel);
	ATTR(exclude_hv);
	ATTR(exclude_idle);
	ATTR(freq);
	ATTR(precise_ip);
	ATTR(exclude_host);
	ATTR(bp_type);
	ATTR(config1);
	ATTR(config2);
	SPEC(max_precision);
	SPEC(sample_read);
	SPEC(weak_group);
	SPEC(uncore);
	if (spec->cpus.len) {
		text_puts(line, " cpus=");
		text_add_ranges(line, &spec->cpus);
	}
	if (spec->members > 1)
		text_printf(line, " leads=%u", spec->members);
	if (*spec->unit)
		text_printf(line, " unit=%g*%s", spec->scale, spec->unit);
	text_putc(line, '\n');
}

int main(int argc, char **argv)
{
	AUTO_EVENT_SPECS struct event_specs specs = {};
	AUTO(error_drop) struct error *error = event_specs_parse(&specs, argc > 1 ? argv[1] : "");
	if (error) {
		notice("%s", error->message);
		return error->status;
	}
	AUTO_TEXT struct text text = {};
	vec_for_each(spec, &specs)
		add_spec(&text, spec);
	text_flush(&text, stdout);
	return STATUS_OK;
}
