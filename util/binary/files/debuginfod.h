/* Files from the debuginfod servers in DEBUGINFOD_URLS. Without that variable, nothing happens. */
#pragma once

#include "util/binary/binary.h"

enum download {
	DOWNLOAD_EXECUTABLE,
	DOWNLOAD_DEBUG_FILE,
};

/* The path of the client library's copy, to be freed, or null. `name` is for messages. */
char *debuginfod_download(struct binary_supply *supply, enum download what,
			  const struct build_id *id, const char *name);
