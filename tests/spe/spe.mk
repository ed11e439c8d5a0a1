# The generator of SPE recordings, and the arm64 program that they describe.

TEST_PROGRAMS += $(BUILD)/tests/tools/spe_make
.SECONDEXPANSION:
$(BUILD)/tests/tools/spe_make: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/spe/*.c)) $$(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(PERCH_LIBS)

# Tests that need the specimen skip without a compiler for it.
TEST_PROGRAMS += $(if $(shell command -v $(ARM64_CC)),$(BUILD)/tests/workloads/arm64_specimen)
$(BUILD)/tests/workloads/arm64_specimen: tests/arm64/specimen.c
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(ARM64_CC) -march=armv8.2-a+sve -O2 -g -fPIE -pie $(WARNINGS) -o $@ $<
