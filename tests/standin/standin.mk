# The stand-in kernel. It is preloaded, so it has no sanitizer and nothing of perch's.

TEST_PROGRAMS += $(BUILD)/tests/standin.so
$(BUILD)/tests/standin.so: $(wildcard tests/standin/*.[ch]) tests/spe/encode.h | $(GENERATED)
	@mkdir -p $(@D)
	@echo "  CC tests/standin"
	@$(CC) $(PERCH_CPPFLAGS) $(WARNINGS) -O1 -g -U_FORTIFY_SOURCE -fPIC -fvisibility=hidden -shared \
		-pthread -o $@ $(filter %.c,$^)
