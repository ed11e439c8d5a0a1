# libperf, compiled from the kernel's source with perch's compiler and sanitizers.

LINUX_TOOLS := $(LINUX_SRC)/tools
LINUX_ARCH := $(if $(findstring aarch64,$(shell $(CC) -dumpmachine 2>/dev/null || true)),arm64,x86)

# For libperf itself, and for the one file of perch that uses its internal headers.
LIBPERF_INTERNAL := $(addprefix -isystem $(LINUX_TOOLS)/,lib/perf/include lib lib/api include \
	arch/$(LINUX_ARCH)/include arch/$(LINUX_ARCH)/include/uapi include/uapi)

LIBPERF_SOURCES := $(addprefix perf/,core cpumap threadmap evsel evlist mmap xyarray lib) zalloc \
	api/fd/array api/fs/fs api/debug str_error_r
LIBRARY_OBJECTS += $(LIBPERF_SOURCES:%=$(BUILD)/libperf/%.o)
GENERATED += $(BUILD)/libperf/include/linux/perf_event.h

$(BUILD)/libperf/%.o: | $(GENERATED)
	@mkdir -p $(@D)
	@echo "  CC libperf/$*.c"
	@$(CC) -w $(if $(findstring str_error,$*),,-D_GNU_SOURCE) $(LIBPERF_INTERNAL) \
		$(filter-out -fno-sanitize-recover=all,$(SANITIZERS)) -fno-sanitize=undefined \
		-fno-strict-aliasing $(CFLAGS) -c -o $@ $(LINUX_TOOLS)/lib/$*.c

# The distribution's own copy of this header can be older than libperf.
$(BUILD)/libperf/include/linux/perf_event.h:
	@$(SETUP) check '$(LINUX_SRC)'
	@install -D -m 644 $(LINUX_TOOLS)/include/uapi/linux/perf_event.h $@
