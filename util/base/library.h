/* For the few libraries that are loaded on demand, since they would slow every start. */
#pragma once

#include <dlfcn.h>

/* A function that the library's header declares: CALL(library, open)(arguments). */
#define CALL(library, function) ((typeof(function) *)dlsym(library, #function))

static inline void library_drop(void **library)
{
	if (*library)
		dlclose(*library);
}
