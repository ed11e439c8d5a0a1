# Unit tests (cmocka), the programs that command tests profile, and their tools.

.SECONDEXPANSION:

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_test.c,$(wildcard tests/unit/*.c)))
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
WORKLOADS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/workloads/*.c))
TEST_PROGRAMS += $(UNIT_TESTS) $(TEST_TOOLS) $(WORKLOADS)

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(UNIT_SUPPORT) $$(LIBRARY_OBJECTS)
	@$(LINK) -o $@ $^ $(PERCH_LIBS) -lcmocka

$(TEST_TOOLS): %: %.o $(UNIT_SUPPORT) $$(LIBRARY_OBJECTS)
	@$(LINK) -o $@ $^ $(PERCH_LIBS) -lcmocka

# Workloads are profiled, so they are built as users build programs: with no sanitizer.
$(WORKLOADS): $(BUILD)/%: %.c $(wildcard tests/workloads/*.h)
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) -std=gnu23 -D_GNU_SOURCE -O2 -g -pthread -Wl,--build-id $(WARNINGS) $(WORKLOAD_FLAGS) -o $@ $<

test-programs: $(BUILD)/perch $$(TEST_PROGRAMS)

# TESTS=tests/cli/report.bats runs only that file.
check: test-programs
	@BUILD='$(BUILD)' tests/run $(TESTS)

test:
	@$(SETUP) install '$(LINUX_SRC)' test
	@$(MAKE) -j"$$(nproc)" check

.PHONY: test-programs check test
