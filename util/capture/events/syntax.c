#include "util/capture/events/syntax.h"

#include <ctype.h>

#include "util/base/text.h"
#include "util/capture/events/generic.h"

#define SPACES " \t\r\n"
#define MODIFIER_LETTERS "ukhpPSGHIDWebR"

enum {
	CONTEXT_SHOWN = 40, /* of the text on each side of a mistake */
};

struct scanner {
	struct syntax *syntax;
	size_t at;
};

struct error *syntax_mistake(const struct syntax *syntax, struct word where, const char *problem,
			     const char *cure_format, ...)
{
	const char *text = syntax->text;
	size_t from = where.start - MIN(where.start, CONTEXT_SHOWN);
	AUTO_TEXT struct text cure = {};
	va_list args;
	va_start(args, cure_format);
	text_vprintf(&cure, cure_format, args);
	va_end(args);
	return error_usage("%s in '%s%.*s>>%.*s<<%.*s%s'; %s", problem, from ? "..." : "",
			   (int)(where.start - from), text + from, (int)(where.end - where.start),
			   text + where.start, CONTEXT_SHOWN, text + where.end,
			   strlen(text + where.end) > CONTEXT_SHOWN ? "..." : "",
			   text_string(&cure));
}

static char peek(struct scanner *in)
{
	in->at += strspn(in->syntax->text + in->at, SPACES);
	return in->syntax->text[in->at];
}

static bool accept(struct scanner *in, char c)
{
	bool found = peek(in) == c;
	in->at += found;
	return found;
}

static struct word word_between(struct scanner *in, size_t start, size_t end)
{
	const char *text = in->syntax->text;
	while (end > start && isspace((unsigned char)text[end - 1]))
		end--;
	return (struct word){ arena_strndup(&in->syntax->arena, text + start, end - start), start,
			      end };
}

static struct word take_until(struct scanner *in, const char *stops)
{
	peek(in);
	size_t start = in->at;
	in->at += strcspn(in->syntax->text + start, stops);
	return word_between(in, start, in->at);
}

static struct word take_word(struct scanner *in)
{
	return take_until(in, ",:/{}=" SPACES);
}

static struct error *unexpected(struct scanner *in, const char *wanted)
{
	bool at_end = !peek(in);
	struct word where = take_word(in);
	where.end += where.end == where.start && !at_end;
	return syntax_mistake(in->syntax, where, at_end ? "unexpected end" : "unexpected text",
			      "expected %s", wanted);
}

static struct error *take_value(struct scanner *in, struct word *ret)
{
	char quote[] = { peek(in), 0 };
	if (*quote != '\'' && *quote != '"') {
		*ret = take_until(in, ",/");
		return *ret->text ? nullptr : unexpected(in, "a value");
	}
	in->at++;
	*ret = take_until(in, quote);
	return accept(in, *quote) ? nullptr : unexpected(in, "the closing quote");
}

static struct error *take_terms(struct scanner *in, char end, term_vec *terms)
{
	while (peek(in) != end) {
		if (accept(in, ','))
			continue;
		struct term term = { .name = take_word(in) };
		if (!*term.name.text)
			return unexpected(in, "a term, or the closing '/'");
		if (accept(in, '='))
			TRY(take_value(in, &term.value));
		vec_push(terms, term);
		if (peek(in) != ',' && peek(in) != end)
			return unexpected(in, "',' or the closing '/'");
	}
	in->at += end != 0;
	return nullptr;
}

/* The word after the ':' that is next, without taking either. */
static struct word word_after_colon(const struct scanner *in)
{
	struct scanner ahead = *in;
	return accept(&ahead, ':') ? take_word(&ahead) : (struct word){};
}

static bool made_of(struct word word, const char *letters)
{
	return word.text && !word.text[strspn(word.text, letters)];
}

static struct word take_after_colon(struct scanner *in)
{
	accept(in, ':');
	return take_word(in);
}

static struct error *take_breakpoint(struct scanner *in, struct event_syntax *event)
{
	event->form = FORM_BREAKPOINT;
	event->detail = take_after_colon(in);
	if (!*event->detail.text)
		return unexpected(in, "an address");
	if (peek(in) == '/' && isdigit((unsigned char)in->syntax->text[in->at + 1])) {
		in->at++;
		event->length = take_word(in);
	}
	struct word next = word_after_colon(in);
	if (next.text && !made_of(next, MODIFIER_LETTERS))
		event->access = take_after_colon(in);
	return nullptr;
}

/* Both "cycles:u" and "sched:sched_switch" have a colon; a slip in either should read as one. */
static bool starts_tracepoint(const struct scanner *in, const char *name)
{
	struct word next = word_after_colon(in);
	struct generic_event generic;
	uint64_t config;
	return next.text && !made_of(next, MODIFIER_LETTERS) && !raw_event_parse(name, &config) &&
	       !generic_event_find(name, &generic);
}

static struct error *take_event(struct scanner *in, struct event_syntax *event)
{
	event->name = take_word(in);
	if (!*event->name.text)
		return unexpected(in, "an event");
	if (!strcmp(event->name.text, "mem") && peek(in) == ':') {
		TRY(take_breakpoint(in, event));
	} else if (starts_tracepoint(in, event->name.text)) {
		event->form = FORM_TRACEPOINT;
		event->detail = take_after_colon(in);
	}
	size_t suffix = in->at;
	event->has_terms = accept(in, '/');
	if (event->has_terms)
		TRY(take_terms(in, '/', &event->terms));
	if (peek(in) == ':' || event->has_terms)
		event->modifiers = take_after_colon(in);
	event->suffix = word_between(in, suffix, in->at);
	event->whole = word_between(in, event->name.start, in->at);
	return nullptr;
}

static struct error *add_event(struct scanner *in, struct group_syntax *group)
{
	return take_event(in, vec_push(&group->events, (struct event_syntax){}));
}

static struct error *take_members(struct scanner *in, struct group_syntax *group)
{
	do {
		TRY(add_event(in, group));
		if (peek(in) != ',' && peek(in) != '}')
			return unexpected(in, "',' or the closing '}'");
		while (accept(in, ','))
			;
	} while (!accept(in, '}'));
	if (peek(in) == ':')
		group->modifiers = take_after_colon(in);
	return nullptr;
}

static struct error *take_group(struct scanner *in, struct group_syntax *group)
{
	struct scanner ahead = *in;
	struct word name = take_word(&ahead);
	group->braced = accept(&ahead, '{');
	if (!group->braced)
		return add_event(in, group);
	*in = ahead;
	if (*name.text)
		group->name = name;
	return take_members(in, group);
}

struct error *syntax_parse(const char *text, struct syntax *ret)
{
	*ret = (struct syntax){ .text = text };
	struct scanner in = { ret };
	while (peek(&in)) {
		if (accept(&in, ','))
			continue;
		TRY(take_group(&in, vec_push(&ret->groups, (struct group_syntax){})));
		if (peek(&in) && peek(&in) != ',')
			return unexpected(&in, "',' between events");
	}
	return ret->groups.len ? nullptr : unexpected(&in, "an event; 'perch list' shows them");
}

struct error *syntax_parse_terms(const char *text, struct syntax *ret)
{
	*ret = (struct syntax){ .text = text };
	struct group_syntax *group = vec_push(&ret->groups, (struct group_syntax){});
	struct event_syntax *event = vec_push(&group->events, (struct event_syntax){});
	return take_terms(&(struct scanner){ ret }, 0, &event->terms);
}

void syntax_release(struct syntax *syntax)
{
	vec_for_each(group, &syntax->groups) {
		vec_for_each(event, &group->events)
			vec_release(&event->terms);
		vec_release(&group->events);
	}
	vec_release(&syntax->groups);
	arena_release(&syntax->arena);
}
