#include "util/base/error.h"

#include <stdarg.h>
#include <string.h>

#include "util/base/alloc.h"
#include "util/base/text.h"

#define FORMAT_INTO(text, format)                                                                  \
	do {                                                                                       \
		va_list args;                                                                      \
		va_start(args, format);                                                            \
		text_vprintf(text, format, args);                                                  \
		va_end(args);                                                                      \
	} while (0)

static struct error *error_create(struct text *message, int code, enum exit_status status)
{
	struct error *error = xmalloc(sizeof(*error));
	*error = (struct error){ .message = text_take(message), .code = code, .status = status };
	return error;
}

struct error *error_format(const char *format, ...)
{
	struct text message = {};
	FORMAT_INTO(&message, format);
	return error_create(&message, 0, STATUS_FAILED);
}

struct error *error_usage(const char *format, ...)
{
	struct text message = {};
	FORMAT_INTO(&message, format);
	return error_create(&message, 0, STATUS_USAGE);
}

struct error *error_errno(int code, const char *format, ...)
{
	struct text message = {};
	FORMAT_INTO(&message, format);
	text_printf(&message, ": %s", strerror(code));
	return error_create(&message, code, STATUS_FAILED);
}

struct error *error_wrap(struct error *error, const char *format, ...)
{
	if (!error)
		return nullptr;
	struct text message = {};
	FORMAT_INTO(&message, format);
	text_printf(&message, ": %s", error->message);
	free(error->message);
	error->message = text_take(&message);
	return error;
}

struct error *error_first(struct error *first, struct error *second)
{
	if (first)
		error_free(second);
	return first ?: second;
}

void error_free(struct error *error)
{
	if (error)
		free(error->message);
	free(error);
}

void notice(const char *format, ...)
{
	AUTO_TEXT struct text message = {};
	FORMAT_INTO(&message, format);
	AUTO_TEXT struct text line = {};
	text_puts(&line, "perch: ");
	text_add_name(&line, text_string(&message));
	text_putc(&line, '\n');
	text_flush(&line, stderr);
}
