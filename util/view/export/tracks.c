#include "util/view/export/tracks.h"

#include "util/view/json.h"

struct track {
	uint32_t pid, tid;
	struct text ids;	      /* both, as members */
	VEC(struct track_frame) open; /* outermost first */
	uint64_t last, duration;      /* of the last sample */
	uint64_t limit;		      /* the end of the span that it fell in */
	u64_vec span_ends;	      /* of the open spans, outermost first */
};

static struct track *track_at(struct tracks *tracks, struct track_spot spot)
{
	uint32_t id = keymap_add_sized(&tracks->ids, KEY((uint64_t)spot.pid << 32 | spot.tid), 1);
	if (id < tracks->list.len)
		return &tracks->list.at[id];
	struct track *track = vec_push(&tracks->list, (struct track){ spot.pid, spot.tid });
	text_printf(&track->ids, "\",\"pid\":%d,\"tid\":%d,\"ts\":", (int32_t)spot.pid,
		    (int32_t)spot.tid);
	return track;
}

static void add_microseconds(struct text *out, uint64_t nanoseconds)
{
	text_add_decimal(out, nanoseconds / 1000, 0);
	text_putc(out, '.');
	text_add_digits(out, nanoseconds % 1000, 3);
}

static void begin_event(struct tracks *tracks, const struct track *track, char phase, uint64_t time,
			struct text *out)
{
	if (tracks->started)
		text_putc(out, ',');
	tracks->started = true;
	text_puts(out, "\n{\"ph\":\"");
	text_putc(out, phase);
	text_add(out, track->ids.at, track->ids.len);
	add_microseconds(out, time);
}

static void end_event(const char *members, size_t size, struct text *out)
{
	text_add(out, members, size);
	text_putc(out, '}');
}

static void close_slices(struct tracks *tracks, struct track *track, size_t keep, uint64_t time,
			 struct text *out)
{
	for (; track->open.len > keep; track->open.len--) {
		begin_event(tracks, track, 'E', time, out);
		text_putc(out, '}');
	}
}

/* Ends the stack where its last sample does, or at `time` if that is earlier. */
static void close_stack(struct tracks *tracks, struct track *track, uint64_t time, struct text *out)
{
	uint64_t room = MAX(MIN(time, track->limit), track->last) - track->last;
	close_slices(tracks, track, 0, track->last + MIN(room, track->duration), out);
}

static void leave_spans(struct track *track, uint64_t time)
{
	while (track->span_ends.len && *vec_last(&track->span_ends) <= time)
		track->span_ends.len--;
}

/* Each worker has its own copy of a frame. */
static bool same_frame(struct track_frame a, struct track_frame b)
{
	return a.size == b.size &&
	       (a.members == b.members || !memcmp(a.members, b.members, a.size));
}

void tracks_add_stack(struct tracks *tracks, struct track_spot spot, uint64_t duration,
		      const struct track_frame *frames, size_t depth, struct text *out)
{
	struct track *track = track_at(tracks, spot);
	uint64_t time = MAX(spot.time, track->last);
	/* Timers jitter. A sample that is half a period late means that the thread was away. */
	if (time > track->limit || time - track->last > track->duration + track->duration / 2)
		close_stack(tracks, track, time, out);

	size_t same = 0;
	while (same < MIN(depth, track->open.len) && same_frame(frames[same], track->open.at[same]))
		same++;
	close_slices(tracks, track, same, time, out);
	for (; same < depth; same++) {
		begin_event(tracks, track, 'B', time, out);
		end_event(frames[same].members, frames[same].size, out);
		vec_push(&track->open, frames[same]);
	}
	leave_spans(track, time);
	track->last = time;
	track->duration = duration;
	/* Viewers differ on which ends first, if a slice ends together with its span. */
	track->limit = track->span_ends.len ? *vec_last(&track->span_ends) - 1 : UINT64_MAX;
}

void tracks_add_span(struct tracks *tracks, struct track_spot spot, uint64_t duration,
		     const char *members, size_t size, struct text *out)
{
	struct track *track = track_at(tracks, spot);
	close_stack(tracks, track, spot.time, out);
	leave_spans(track, spot.time);
	/* Viewers drop a span that ends after the one that it starts in. */
	if (track->span_ends.len)
		duration = MIN(duration, *vec_last(&track->span_ends) - spot.time);
	vec_push(&track->span_ends, spot.time + duration);
	begin_event(tracks, track, 'X', spot.time, out);
	text_puts(out, ",\"dur\":");
	add_microseconds(out, duration);
	end_event(members, size, out);
}

void tracks_add_point(struct tracks *tracks, struct track_spot spot, char phase,
		      const char *members, size_t size, struct text *out)
{
	begin_event(tracks, track_at(tracks, spot), phase, spot.time, out);
	end_event(members, size, out);
}

static void add_title(struct tracks *tracks, const struct track *track,
		      const struct machine *machine, bool of_process, struct text *out)
{
	struct comm_buffer buffer;
	uint32_t comm =
		machine_thread_comm(machine, THREAD_UNKNOWN, of_process ? track->pid : track->tid);
	begin_event(tracks, track, 'M', 0, out);
	text_printf(out,
		    ",\"name\":\"%s_name\",\"args\":{\"name\":", of_process ? "process" : "thread");
	text_add_json(out, json_name(machine_comm(machine, comm, &buffer)));
	text_puts(out, "}}");
}

void tracks_finish(struct tracks *tracks, const struct machine *machine, struct text *out)
{
	AUTO(keymap_release) struct keymap named = KEYMAP(1, 1);
	vec_for_each(track, &tracks->list) {
		close_stack(tracks, track, UINT64_MAX, out);
		if (!(*keymap_at(&named, KEY(track->pid)))++)
			add_title(tracks, track, machine, true, out);
		add_title(tracks, track, machine, false, out);
	}
}

void tracks_release(struct tracks *tracks)
{
	vec_for_each(track, &tracks->list) {
		text_release(&track->ids);
		vec_release(&track->open);
		vec_release(&track->span_ends);
	}
	vec_release(&tracks->list);
	keymap_release(&tracks->ids);
}
