#include "util/binary/files/debuginfod.h"

#include <elfutils/debuginfod.h>
#include <pthread.h>

#include "util/base/alloc.h"
#include "util/base/clock.h"
#include "util/base/library.h"
#include "util/binary/internal.h"

/* Loaded on demand: with libcurl it would add more than 5 ms to every start. */
#define LIBRARY "libdebuginfod.so.1"

enum {
	USUAL_PATIENCE = 10, /* seconds for a server to begin its answer */
	SECONDS_BETWEEN_NOTICES = 5,
};

/*
 * A request runs on a thread of its own, which the caller can leave behind: libdebuginfod 0.192
 * makes no callback until a server answers, so nothing else could end the wait.
 */
struct request {
	enum download what;
	struct build_id id;
	char *path;
	_Atomic long done, total;
	atomic_bool answering;
	atomic_bool released; /* by the caller or by the thread; the second of them frees it */
};

static double seconds_now(void)
{
	return (double)clock_now(CLOCK_MONOTONIC) / NANOSECONDS_PER_SECOND;
}

static void release(struct request *request)
{
	if (!atomic_exchange(&request->released, true))
		return;
	free(request->path);
	free(request);
}

/* The library's callback has no context but its client, from which only the library can get ours.
 */
static int on_progress(debuginfod_client *client, long done, long total)
{
	void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
	struct request *request = CALL(library, debuginfod_get_user_data)(client);
	request->done = done;
	request->total = total;
	request->answering = CALL(library, debuginfod_get_url)(client);
	dlclose(library);
	return request->released;
}

static char *fetch(void *library, struct request *request)
{
	debuginfod_client *client = CALL(library, debuginfod_begin)();
	if (!client)
		return nullptr;
	CALL(library, debuginfod_set_user_data)(client, request);
	CALL(library, debuginfod_set_progressfn)(client, on_progress);
	typeof(debuginfod_find_debuginfo) *find =
		request->what == DOWNLOAD_EXECUTABLE ? CALL(library, debuginfod_find_executable)
						     : CALL(library, debuginfod_find_debuginfo);
	char *path = nullptr;
	AUTO_CLOSE int fd = find(client, request->id.bytes, request->id.size, &path);
	CALL(library, debuginfod_end)(client);
	return fd < 0 ? nullptr : path;
}

static void *run_request(void *argument)
{
	struct request *request = argument;
	void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
	request->path = fetch(library, request);
	dlclose(library);
	release(request);
	return nullptr;
}

static void show_progress(const struct request *request, const char *name)
{
	long total = request->total;
	if (request->answering && total > 0)
		notice("downloading symbols for '%s': %.0f%% of %.1f MB", name,
		       100.0 * request->done / total, total / 1e6);
	else
		notice("waiting for debuginfod to send symbols for '%s'", name);
}

static bool ends_in_a_second(pthread_t thread)
{
	struct timespec deadline;
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec++;
	return !pthread_timedjoin_np(thread, nullptr, &deadline);
}

/* Gives the file's path, unless no server has it, or none begins to answer in `patience` seconds.
 */
static char *await(pthread_t thread, struct request *request, const char *name, long patience)
{
	for (long waited = 1; !ends_in_a_second(thread); waited++) {
		if (!request->answering && patience > 0 && waited >= patience) {
			pthread_detach(thread);
			return nullptr;
		}
		if (waited % SECONDS_BETWEEN_NOTICES == 1)
			show_progress(request, name);
	}
	return STEAL(request->path);
}

static char *ask(enum download what, const struct build_id *id, const char *name, long patience)
{
	struct request *request = xmalloc(sizeof(*request));
	*request = (struct request){ .what = what, .id = *id };
	pthread_t thread;
	int code = pthread_create(&thread, nullptr, run_request, request);
	if (code) {
		notice("cannot ask debuginfod about '%s': %s", name, strerror(code));
		free(request);
		return nullptr;
	}
	char *path = await(thread, request, name, patience);
	release(request);
	return path;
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
		return nullptr;
	void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NODELETE);
	if (!library) {
		if (give_up(supply))
			notice("DEBUGINFOD_URLS is set, but " LIBRARY " is missing: install it");
		return nullptr;
	}
	const char *timeout = getenv("DEBUGINFOD_TIMEOUT");
	long patience = timeout ? strtol(timeout, nullptr, 10) : USUAL_PATIENCE;
	double start = seconds_now();
	char *path = ask(what, id, name, patience);
	dlclose(library);
	bool slow = patience > 0 && seconds_now() - start >= patience;
	if (!path && slow && give_up(supply))
		notice("debuginfod sent no file in %ld s, and will not be asked again: raise "
		       "DEBUGINFOD_TIMEOUT, or unset DEBUGINFOD_URLS",
		       patience);
	return path;
}
