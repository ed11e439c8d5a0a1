#include "util/data/trace/formats.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "util/base/text.h"

enum {
	MOST_CRASHES = 64,
	SECONDS_FOR_A_FORMAT = 2,
	TRIAL_RECORD_SIZE = 4096,
};

struct tep_handle *trace_formats_handle(const struct tracing_data *data)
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

static bool fields_fit(const struct tep_format_field *field)
{
	for (; field; field = field->next)
		if ((unsigned int)field->offset > UINT16_MAX ||
		    (unsigned int)field->size > UINT16_MAX)
			return false;
	return true;
}

struct tep_event *trace_formats_load(struct tep_handle *tep, const struct tracing_data *data,
				     const struct event *event, enum format_trust trust)
{
	const struct tracepoint_format *format = tracing_data_find(data, event->attr.config);
	if (!format || event->attr.type != PERF_TYPE_TRACEPOINT || trust == TRUST_NOTHING)
		return NULL;

	if (!tep_find_event(tep, format->id)) {
		AUTO_TEXT struct text text = { 0 };
		text_add(&text, format->text.at, format->text.left);
		const char *print = strstr(text_string(&text), "\nprint fmt:");
		if (print && trust == TRUST_FIELDS) {
			text.len = print - text.at;
			text_puts(&text, "\nprint fmt: \"\"\n");
		}
		tep_parse_event(tep, text.at, text.len, format->system);
	}
	struct tep_event *loaded = tep_find_event(tep, format->id);
	return loaded && fields_fit(loaded->format.common_fields) &&
			       fields_fit(loaded->format.fields)
		       ? loaded
		       : NULL;
}

/* Zeros find divisions, and the other fills take the other branches of conditions. */
static void try_printing(struct tep_event *event, bool swap, uint8_t *record)
{
	static const uint8_t fills[] = { 0, 1, 0xff };
	uint16_t id = swap ? __builtin_bswap16(event->id) : event->id;
	struct trace_seq line;

	trace_seq_init(&line);
	for (size_t i = 0; i < ARRAY_LEN(fills); i++) {
		memset(record, fills[i], TRIAL_RECORD_SIZE);
		memcpy(record, &id, sizeof(id));
		tep_print_event(event->tep, &line,
				&(struct tep_record){ .data = record, .size = TRIAL_RECORD_SIZE },
				"%s", TEP_PRINT_INFO);
	}
	trace_seq_destroy(&line);
}

/* In the child. Goes on from the event at `*next`, which is left at the one that kills it. */
static _Noreturn void try_formats(const struct tracing_data *data, const event_vec *events,
				  const uint8_t *trust, volatile size_t *next)
{
	static const int fatal[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGALRM };
	struct tep_handle *tep = trace_formats_handle(data);
	uint8_t *record = xcalloc(1, TRACE_RECORD_ROOM);

	prctl(PR_SET_DUMPABLE, 0);
	close(STDERR_FILENO);
	for (size_t i = 0; i < ARRAY_LEN(fatal); i++)
		signal(fatal[i], SIG_DFL);
	for (; *next < events->len; ++*next) {
		alarm(SECONDS_FOR_A_FORMAT);
		struct tep_event *event =
			trace_formats_load(tep, data, events->at[*next], trust[*next]);
		if (event && trust[*next] == TRUST_WHOLE)
			try_printing(event, data->big_endian, record);
	}
	_exit(0);
}

void trace_formats_vet(const struct tracing_data *data, const event_vec *events, trust_vec *ret)
{
	size_t *next = mmap(NULL, sizeof(*next), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			    -1, 0);
	if (next == MAP_FAILED)
		out_of_memory();

	vec_resize(ret, events->len);
	for (int crashes = 0; *next < events->len && crashes < MOST_CRASHES; crashes++) {
		pid_t child = fork();
		if (!child)
			try_formats(data, events, ret->at, next);
		if (child < 0)
			break;
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
		if (*next < events->len && ++ret->at[*next] == TRUST_NOTHING)
			++*next;
	}
	for (size_t i = *next; i < events->len; i++)
		ret->at[i] = TRUST_NOTHING;
	munmap(next, sizeof(*next));
}
