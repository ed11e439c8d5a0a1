#include "util/data/trace/formats.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "util/base/text.h"
#include "util/data/trace/print_check.h"

enum {
	MOST_CRASHES = 64,
	SECONDS_FOR_A_FORMAT = 2,
	TRIAL_RECORD_SIZE = 4096,
};

static struct tep_handle *create_handle(const struct tracing_data *data)
{
	struct tep_handle *tep = tep_alloc();
	if (!tep)
		out_of_memory();
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_file_bigendian(tep, data->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(tep, data->long_size == 4 ? 4 : 8);
	tep_set_page_size(tep, data->page_size);
	return tep;
}

struct trace_formats trace_formats_create(const struct tracing_data *data)
{
	return (struct trace_formats){ create_handle(data), create_handle(data) };
}

void trace_formats_release(struct trace_formats *formats)
{
	tep_free(formats->events);
	tep_free(formats->gauges);
}

static bool fields_fit(const struct tep_format_field *field)
{
	for (; field; field = field->next)
		if ((unsigned int)field->offset > UINT16_MAX ||
		    (unsigned int)field->size > UINT16_MAX)
			return false;
	return true;
}

/* `print_format` stands in for the format's own, unless it is null. */
static struct tep_event *parse(struct tep_handle *tep, const struct tracepoint_format *format,
			       const char *print_format)
{
	if (!tep_find_event(tep, format->id)) {
		AUTO_TEXT struct text text = {};
		text_add(&text, format->text.at, format->text.left);
		const char *own = strstr(text_string(&text), "\nprint fmt:");
		if (own && print_format) {
			text.len = own - text.at;
			text_printf(&text, "\nprint fmt: %s\n", print_format);
		}
		tep_parse_event(tep, text.at, text.len, format->system);
	}
	struct tep_event *loaded = tep_find_event(tep, format->id);
	return loaded && fields_fit(loaded->format.common_fields) &&
			       fields_fit(loaded->format.fields)
		       ? loaded
		       : nullptr;
}

struct trace_format trace_formats_load(const struct trace_formats *formats,
				       const struct tracing_data *data, const struct event *event,
				       enum format_trust trust)
{
	const struct tracepoint_format *format = tracing_data_find(data, event->attr.config);
	struct trace_format loaded = {};
	if (!format || event->attr.type != PERF_TYPE_TRACEPOINT || trust == TRUST_NOTHING)
		return loaded;
	loaded.event = parse(formats->events, format, trust == TRUST_WHOLE ? nullptr : "\"\"");
	loaded.printable = loaded.event && trust == TRUST_WHOLE;
	loaded.needs_check = loaded.printable && !print_is_safe(loaded.event, nullptr, nullptr);
	if (loaded.needs_check)
		loaded.gauge = parse(formats->gauges, format, GAUGE_PRINT_FORMAT);
	return loaded;
}

bool trace_format_print(const struct trace_format *format, struct tep_record *record,
			struct trace_seq *line)
{
	if (!format->printable ||
	    (format->needs_check && !print_is_safe(format->event, format->gauge, record)))
		return false;
	tep_print_event(format->event->tep, line, record, "%s", TEP_PRINT_INFO);
	return true;
}

/* The fills take different arms of conditions. False if none of them could be tried. */
static bool try_printing(const struct trace_format *format, bool swap, uint8_t *record)
{
	static const uint64_t fills[] = { 0, 1, 0x100000001, 0x0101010101010101, UINT64_MAX };
	uint16_t id = swap ? __builtin_bswap16(format->event->id) : format->event->id;
	AUTO(trace_seq_destroy) struct trace_seq line;
	trace_seq_init(&line);
	bool tried = false;
	for (size_t i = 0; i < ARRAY_LEN(fills); i++) {
		for (size_t at = 0; at < TRIAL_RECORD_SIZE; at += sizeof(*fills))
			memcpy(record + at, &fills[i], sizeof(*fills));
		memcpy(record, &id, sizeof(id));
		tried |= trace_format_print(
			format, &(struct tep_record){ .data = record, .size = TRIAL_RECORD_SIZE },
			&line);
	}
	return tried;
}

/* In the child. Goes on from the event at `*next`, which is left at the first that fails. */
[[noreturn]] static void try_formats(const struct tracing_data *data, const event_vec *events,
				     const enum format_trust *trust, volatile size_t *next)
{
	static const int fatal[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGALRM };
	struct trace_formats formats = trace_formats_create(data);
	uint8_t *record = xcalloc(1, TRACE_RECORD_ROOM);

	prctl(PR_SET_DUMPABLE, 0);
	close(STDERR_FILENO);
	for (size_t i = 0; i < ARRAY_LEN(fatal); i++)
		signal(fatal[i], SIG_DFL);
	for (; *next < events->len; ++*next) {
		alarm(SECONDS_FOR_A_FORMAT);
		struct trace_format format =
			trace_formats_load(&formats, data, events->at[*next], trust[*next]);
		if (format.printable && !try_printing(&format, data->big_endian, record))
			break;
	}
	_exit(0);
}

void trace_formats_vet(const struct tracing_data *data, const event_vec *events, trust_vec *ret)
{
	size_t *next = mmap(nullptr, sizeof(*next), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (next == MAP_FAILED)
		out_of_memory();

	vec_resize(ret, events->len);
	for (int crashes = 0; *next < events->len && crashes < MOST_CRASHES; crashes++) {
		pid_t child = fork();
		if (!child)
			try_formats(data, events, ret->at, next);
		if (child < 0)
			break;
		TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
		if (*next < events->len && ++ret->at[*next] == TRUST_NOTHING)
			++*next;
	}
	for (size_t i = *next; i < events->len; i++)
		ret->at[i] = TRUST_NOTHING;
	munmap(next, sizeof(*next));
}
