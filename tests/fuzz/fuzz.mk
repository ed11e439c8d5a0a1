# libFuzzer targets. Each NAME.c here defines LLVMFuzzerTestOneInput(), and an executable
# NAME.seeds, if there is one, fills the directory that it is given with first inputs.
#
#	make fuzz FUZZ=recording FUZZ_SECONDS=60

FUZZ ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang-22
FUZZ_BUILD := build/fuzzer
FUZZ_FLAGS ?= -max_len=65536 -timeout=10 -close_fd_mask=3 -print_final_stats=1

.SECONDEXPANSION:
$(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c)): %: %.o $$(LIBRARY_OBJECTS)
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(PERCH_LIBS)

fuzzers:
	@$(MAKE) CC='$(FUZZ_CC)' BUILD=$(FUZZ_BUILD) WERROR= GCC_FLAGS= ANY_C23=1 \
		SANITIZE=fuzzer-no-link,address,undefined $(FUZZ:%=$(FUZZ_BUILD)/tests/fuzz/%)

fuzz: fuzzers
	@set -e; for name in $(FUZZ); do \
		corpus=$(FUZZ_BUILD)/corpus/$$name; \
		mkdir -p $$corpus; \
		if [ -x tests/fuzz/$$name.seeds ]; then tests/fuzz/$$name.seeds $$corpus; fi; \
		$(FUZZ_BUILD)/tests/fuzz/$$name -max_total_time=$(FUZZ_SECONDS) $(FUZZ_FLAGS) \
			-artifact_prefix=$(FUZZ_BUILD)/$$name- $$corpus; \
	done

.PHONY: fuzzers fuzz
