$(BUILD)/util/capture/libperf.o: CPPFLAGS += $(LIBPERF_INTERNAL) -fno-strict-aliasing
