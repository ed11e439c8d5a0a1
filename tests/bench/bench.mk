# `make bench` runs every tests/bench/*.bench; BENCH="report script" picks some.
$(BUILD)/tests/bench/measure: tests/bench/measure.c
	@mkdir -p $(@D)
	@$(CC) -std=gnu23 -D_GNU_SOURCE -O2 $(WARNINGS) -o $@ $<

bench: $(BUILD)/tests/bench/measure test-programs
	@BUILD='$(BUILD)' tests/bench/run $(BENCH)

.PHONY: bench
