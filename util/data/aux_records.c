#include "util/data/aux_records.h"

#include <inttypes.h>

void aux_losses_describe(const struct aux_losses *losses, struct text *lines)
{
	if (losses->truncations)
		text_printf(lines,
			    "Truncated: the trace buffer was full %" PRIu64
			    " time%s, and sampling paused: raise the period (-c) or the buffer (-m "
			    ",SIZE)\n",
			    losses->truncations, losses->truncations == 1 ? "" : "s");
	if (losses->collisions)
		text_printf(lines,
			    "Collisions: samples were dropped in %" PRIu64
			    " stretch%s of the trace: raise the period (-c)\n",
			    losses->collisions, losses->collisions == 1 ? "" : "es");
}

bool auxtrace_record_decode(struct cursor bytes, struct auxtrace_record *ret, struct cursor *trace)
{
	if (bytes.left < sizeof(*ret) || record_size(bytes.at) < sizeof(*ret))
		return false;
	memcpy(ret, bytes.at, sizeof(*ret));
	cursor_take(&bytes, ret->header.size, 1);
	/* The last trace of a file may be cut short. */
	*trace = cursor_split(&bytes, MIN(ret->size, bytes.left));
	return !bytes.overrun;
}

bool time_conv_record_decode(const uint8_t *record, struct time_conv_record *ret)
{
	/* The old form ends after `zero`. */
	*ret = (struct time_conv_record){};
	memcpy(ret, record, MIN(record_size(record), sizeof(*ret)));
	return ret->mult && ret->shift < 64;
}
