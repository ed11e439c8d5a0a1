# Every known answer of `perch c2c`, ten times at full length.

check-sharing: $(BUILD)/perch
	@BUILD='$(BUILD)' tests/workloads/sharing/check

.PHONY: check-sharing
