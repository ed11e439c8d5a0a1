$(BUILD)/util/capture/open/libperf.o: CPPFLAGS += $(LIBPERF_INTERNAL) -fno-strict-aliasing
