$(BUILD)/tests/workloads/calls: WORKLOAD_FLAGS := -O0 -fno-omit-frame-pointer
