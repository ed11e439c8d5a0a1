/* usage: write_notes OUTPUT KEY VALUE. Writes a recording that has perch's own section. */
#include "tests/unit/made_up.h"

int main(int argc, char **argv)
{
	if (argc != 4)
		return STATUS_USAGE;
	struct made_up *file = made_up_create(argv[1]);
	vec_push(&file->features.notes, (struct feature_pair){ argv[2], argv[3] });
	features_set(&file->features, FEATURE_PERCH);
	made_up_event(file, "cycles", (struct perf_event_attr){ .sample_type = MADE_UP_FIELDS });
	made_up_sample(file, (struct sample){ .pid = 1 });
	made_up_finish(file);
	return STATUS_OK;
}
