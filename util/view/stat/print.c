#include "util/view/stat/print.h"

#include <locale.h>
#include <math.h>

#include "util/base/clock.h"
#include "util/view/csv_cell.h"
#include "util/view/json.h"
#include "util/view/stat/metric.h"

enum {
	NAME_WIDTH = 32,
	METRIC_WIDTH = 38,
};

static const struct {
	const char *name; /* in a header, and in JSON */
	int width;
} units[] = {
	[COUNT_TOTAL] = { "", 0 },	  [COUNT_PER_THREAD] = { "thread", 26 },
	[COUNT_PER_CPU] = { "cpu", 11 },  [COUNT_PER_CORE] = { "core", 16 },
	[COUNT_PER_DIE] = { "die", 12 },  [COUNT_PER_SOCKET] = { "socket", 8 },
	[COUNT_PER_NODE] = { "node", 8 },
};

/* One event in one place. */
struct line {
	const struct counts *counts;
	const struct event_spec *spec;
	const struct count_place *place;
	const struct count *count;
	const char *time;    /* null outside intervals */
	const char *missing; /* what stands for the value, or null */
	double value, noise, runtime, share_running;
	int decimals;
	struct metric metric;
};

static double percent_of(double part, double whole)
{
	return whole > 0 ? 100 * part / whole : 0;
}

static struct line line_of(const struct counts *counts, size_t event, size_t place)
{
	const struct event_spec *spec = &counts->specs->at[event];
	const struct count *count = counts_at(counts, event, place);
	return (struct line){
		counts,
		spec,
		&counts->places.at[place],
		count,
		.missing = !counts->supported.at[event] ? "<not supported>"
			   : !count->value.len		? "<not counted>"
							: nullptr,
		.value = count->value.mean * spec->scale,
		.noise = percent_of(series_error(&count->value), count->value.mean),
		.runtime = count->running / (double)counts->elapsed.len,
		.share_running =
			count->enabled > 0 ? percent_of(count->running, count->enabled) : 100,
		.decimals = floor(spec->scale) != spec->scale ? 2 : 0,
		.metric = metric_of(counts, event, place),
	};
}

static bool is_repeated(const struct counts *counts)
{
	return counts->elapsed.len > 1;
}

static bool joins_cpus(const struct counts *counts)
{
	return counts->unit > COUNT_PER_CPU;
}

static char *place_name(const struct line *line)
{
	if (line->counts->unit == COUNT_PER_THREAD)
		return xasprintf("%s-%d", line->place->name, line->place->tid);
	return xasprintf("%s%s", line->counts->unit == COUNT_PER_CPU ? "CPU" : "",
			 line->place->name);
}

static void add_padded(struct text *text, const char *name, int width)
{
	size_t start = text->len;
	text_add_name(text, name);
	text_pad(text, start, width);
}

static void add_table_place(const struct line *line, struct text *text)
{
	if (line->counts->unit == COUNT_PER_THREAD) {
		add_padded(text, line->place->name, 16);
		text_printf(text, "-%-9d", line->place->tid);
		return;
	}
	AUTO_FREE char *name = place_name(line);
	add_padded(text, name, -units[line->counts->unit].width);
	if (joins_cpus(line->counts))
		text_printf(text, "%4u ", line->count->descriptors);
}

static void add_table_line(const struct line *line, struct text *text)
{
	if (line->time)
		text_printf(text, "%16s ", line->time);
	add_table_place(line, text);
	if (line->missing)
		text_printf(text, "%18s ", line->missing);
	else
		text_printf(text, "%'18.*f ", line->decimals, line->value);
	add_padded(text, line->spec->unit, -4);
	text_putc(text, ' ');
	add_padded(text, line->spec->name, -NAME_WIDTH);
	size_t start = text->len;
	const struct metric *metric = &line->metric;
	if (metric->unit)
		text_printf(text, " # %*.*f%s %s", 5 + metric->decimals, metric->decimals,
			    metric->value,
			    metric->percent	    ? "%"
			    : metric->decimals == 2 ? " "
						    : "",
			    metric->unit);
	text_pad(text, start, -METRIC_WIDTH);
	if (line->noise > 0)
		text_printf(text, "  ( +-%6.2f%% )", line->noise);
	if (line->count->running < line->count->enabled)
		text_printf(text, "  (%.2f%%)", line->share_running);
	while (*vec_last(text) == ' ')
		text->len--;
}

static void add_field(struct text *text, const char *name, const char *separator)
{
	size_t start = text->len;
	text_add_name(text, name);
	csv_quote_cell(text, start, separator);
	text_puts(text, separator);
}

static void add_separated_line(const struct line *line, const char *separator, struct text *text)
{
	if (line->time)
		text_printf(text, "%s%s", line->time, separator);
	AUTO_FREE char *place = place_name(line);
	if (line->counts->unit != COUNT_TOTAL)
		add_field(text, place, separator);
	if (joins_cpus(line->counts))
		text_printf(text, "%u%s", line->count->descriptors, separator);
	if (line->missing)
		text_printf(text, "%s%s", line->missing, separator);
	else
		text_printf(text, "%.*f%s", line->decimals, line->value, separator);
	add_field(text, line->spec->unit, separator);
	add_field(text, line->spec->name, separator);
	if (is_repeated(line->counts))
		text_printf(text, "%.2f%%%s", line->noise, separator);
	text_printf(text, "%.0f%s%.2f%s", line->runtime, separator, line->share_running, separator);
	if (line->metric.unit)
		text_printf(text, "%.*f", line->metric.decimals, line->metric.value);
	text_printf(text, "%s%s", separator, line->metric.unit ?: "");
}

static void add_json_line(const struct line *line, struct text *text)
{
	const struct counts *counts = line->counts;
	json_t *object = json_object();
	if (line->time)
		json_object_set_new(object, "interval", json_real(strtod(line->time, nullptr)));
	AUTO_FREE char *place = place_name(line);
	if (counts->unit != COUNT_TOTAL)
		json_object_set_new(
			object, units[counts->unit].name,
			json_name(counts->unit == COUNT_PER_CPU ? line->place->name : place));
	if (joins_cpus(counts))
		json_object_set_new(object, "aggregate-number",
				    json_integer(line->count->descriptors));
	json_object_set_new(object, "counter-value",
			    line->missing ? json_string(line->missing)
					  : json_sprintf("%f", line->value));
	json_object_set_new(object, "unit", json_name(line->spec->unit));
	json_object_set_new(object, "event", json_name(line->spec->name));
	if (is_repeated(counts))
		json_object_set_new(object, "variance", json_real(line->noise));
	json_object_set_new(object, "event-runtime", json_integer(llround(line->runtime)));
	json_object_set_new(object, "pcnt-running", json_real(line->share_running));
	if (line->metric.unit) {
		json_object_set_new(object, "metric-value", json_real(line->metric.value));
		json_object_set_new(object, "metric-unit", json_string(line->metric.unit));
	}
	text_add_json(text, object);
}

static bool is_table(const struct stat_style *style)
{
	return !style->json && !style->separator;
}

static void add_lines(const struct counts *counts, const char *time, const struct stat_style *style,
		      struct text *text)
{
	locale_t numbers = is_table(style) && style->big_numbers
				   ? newlocale(LC_NUMERIC_MASK, "", (locale_t)0)
				   : (locale_t)0;
	locale_t usual = uselocale(numbers);
	size_t events = counts->specs->len, places = counts->places.len;
	for (size_t i = 0; i < events * places; i++) {
		struct line line = joins_cpus(counts) ? line_of(counts, i % events, i / events)
						      : line_of(counts, i / places, i % places);
		line.time = time;
		/* The event is for other CPUs. */
		if (!line.count->descriptors && counts->unit != COUNT_TOTAL &&
		    counts->supported.at[line.spec - counts->specs->at])
			continue;
		if (style->json)
			add_json_line(&line, text);
		else if (style->separator)
			add_separated_line(&line, style->separator, text);
		else
			add_table_line(&line, text);
		text_putc(text, '\n');
	}
	uselocale(usual);
	if (numbers)
		freelocale(numbers);
}

void stat_add_interval_header(const struct counts *counts, const struct stat_style *style,
			      struct text *text)
{
	if (is_table(style))
		text_printf(text, "#%15s %-*s%s%18s unit events\n", "time",
			    units[counts->unit].width, units[counts->unit].name,
			    joins_cpus(counts) ? "cpus " : "", "counts");
}

static double seconds(double nanoseconds)
{
	return nanoseconds / NANOSECONDS_PER_SECOND;
}

void stat_add_interval(const struct counts *counts, uint64_t time, const struct stat_style *style,
		       struct text *text)
{
	AUTO_FREE char *stamp = xasprintf("%.9f", seconds((double)time));
	add_lines(counts, stamp, style, text);
}

static void add_times(const struct counts *counts, struct text *text)
{
	double elapsed = seconds(counts->elapsed.mean);
	if (is_repeated(counts)) {
		double error = seconds(series_error(&counts->elapsed));
		text_printf(text, "\n%18.9f +- %.9f seconds time elapsed  ( +-%6.2f%% )\n", elapsed,
			    error, percent_of(error, elapsed));
		return;
	}
	text_printf(text, "\n%18.9f seconds time elapsed\n", elapsed);
	if (counts->user.len)
		text_printf(text, "\n%18.9f seconds user\n%18.9f seconds sys\n",
			    seconds(counts->user.mean), seconds(counts->system.mean));
}

void stat_add_totals(const struct counts *counts, const char *subject,
		     const struct stat_style *style, struct text *text)
{
	if (!is_table(style)) {
		add_lines(counts, style->intervals && !style->json ? "summary" : nullptr, style,
			  text);
		return;
	}
	text_puts(text, "\n Performance counter stats for ");
	text_add_name(text, subject);
	if (is_repeated(counts))
		text_printf(text, " (%ju runs)", (uintmax_t)counts->elapsed.len);
	text_puts(text, ":\n\n");
	add_lines(counts, nullptr, style, text);
	add_times(counts, text);
	text_putc(text, '\n');
}
