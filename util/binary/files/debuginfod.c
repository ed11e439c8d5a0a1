#include "util/binary/files/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>

#include "util/base/clock.h"
#include "util/binary/internal.h"

/* Loaded on demand: with libcurl it would add more than 5 ms to every start. */
#define LIBRARY "libdebuginfod.so.1"
#define CALL(library, function) ((typeof(function) *)dlsym(library, #function))

enum {
	USUAL_PATIENCE = 10, /* seconds for a server to begin its answer */
	SECONDS_BETWEEN_NOTICES = 5,
};

struct request {
	const char *name;
	double start, next_notice;
	long patience;
};

static double seconds_now(void)
{
	return (double)clock_now(CLOCK_MONOTONIC) / NANOSECONDS_PER_SECOND;
}

/* The library's callback has no context but its client, from which only the library can get ours.
 */
static int on_progress(debuginfod_client *client, long done, long total)
{
	void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
	struct request *request = CALL(library, debuginfod_get_user_data)(client);
	bool answering = CALL(library, debuginfod_get_url)(client);
	dlclose(library);

	double waited = seconds_now() - request->start;
	bool timed_out = !answering && request->patience > 0 && waited >= request->patience;
	if (timed_out || waited < request->next_notice)
		return timed_out;
	request->next_notice = waited + SECONDS_BETWEEN_NOTICES;
	if (answering && total > 0)
		notice("downloading symbols for '%s': %.0f%% of %.1f MB", request->name,
		       100.0 * done / total, total / 1e6);
	else
		notice("waiting for debuginfod to send symbols for '%s'", request->name);
	return 0;
}

static char *fetch(void *library, struct request *request, enum download what,
		   const struct build_id *id)
{
	debuginfod_client *client = CALL(library, debuginfod_begin)();
	if (!client)
		return NULL;
	CALL(library, debuginfod_set_user_data)(client, request);
	CALL(library, debuginfod_set_progressfn)(client, on_progress);
	char *path = NULL;
	AUTO_CLOSE int fd = (what == DOWNLOAD_EXECUTABLE
				     ? CALL(library, debuginfod_find_executable)
				     : CALL(library, debuginfod_find_debuginfo))(client, id->bytes,
										 id->size, &path);
	CALL(library, debuginfod_end)(client);
	return fd < 0 ? NULL : path;
}

/* Whether this is the first to give up, and so the one to say why. */
static bool give_up(struct binary_supply *supply)
{
	return !supply || !atomic_exchange(&supply->servers_failed, true);
}

char *debuginfod_download(struct binary_supply *supply, enum download what,
			  const struct build_id *id, const char *name)
{
	const char *urls = getenv("DEBUGINFOD_URLS") ?: "";
	if (!urls[strspn(urls, " ")] || !id->size || (supply && supply->servers_failed))
		return NULL;
	void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NODELETE);
	if (!library) {
		if (give_up(supply))
			notice("DEBUGINFOD_URLS is set, but " LIBRARY " is missing: install it");
		return NULL;
	}
	const char *timeout = getenv("DEBUGINFOD_TIMEOUT");
	struct request request = {
		.name = name,
		.start = seconds_now(),
		.next_notice = 0.9,
		.patience = timeout ? strtol(timeout, NULL, 10) : USUAL_PATIENCE,
	};
	char *path = fetch(library, &request, what, id);
	dlclose(library);
	bool slow = request.patience > 0 && seconds_now() - request.start >= request.patience;
	if (!path && slow && give_up(supply))
		notice("debuginfod sent no file in %ld s, and will not be asked again: raise "
		       "DEBUGINFOD_TIMEOUT, or unset DEBUGINFOD_URLS",
		       request.patience);
	return path;
}
