# `make test-arm64`: perch, built for arm64, on Debian's arm64 kernel in QEMU.

ARM64_CC ?= aarch64-linux-gnu-gcc
# For perch itself: Debian's cross gcc lacks C23.
ARM64_C23 ?= clang-22 --target=aarch64-linux-gnu
ARM64 := $(BUILD)/arm64
ARM64_ROOT := $(abspath $(ARM64)/root)
ARM64_LIBRARIES := $(ARM64_ROOT)/usr/lib/aarch64-linux-gnu
ARM64_HEADERS := $(ARM64_ROOT)/usr/include/aarch64-linux-gnu:$(ARM64_ROOT)/usr/include
ARM64_RUNTIME = $(dir $(shell $(ARM64_CC) -print-libgcc-file-name))
# The cross compiler has libc headers of its own, of another release, which must not be mixed in.
ARM64_SYSROOT = --sysroot=$(ARM64_ROOT) -nostdinc \
	$(addprefix -idirafter ,$(shell $(ARM64_C23) -print-file-name=include) $(subst :, ,$(ARM64_HEADERS)))

$(ARM64)/fetched: tests/arm64/fetch scripts/build-packages.txt
	@echo "  FETCH $(ARM64)/root"
	@tests/arm64/fetch $(ARM64)

$(ARM64)/subject: tests/arm64/subject.c
	@$(ARM64_CC) -O2 -g -pthread -mbranch-protection=pac-ret+leaf $(WARNINGS) -o $@ $<

arm64-tools:
	@for tool in $(lastword $(ARM64_CC)) $(firstword $(ARM64_C23)) qemu-system-aarch64 cpio; do \
		command -v $$tool >/dev/null && continue; \
		echo "missing $$tool: apt-get install clang-22 gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-system-arm cpio" >&2; \
		exit 1; \
	done

arm64-perch: arm64-tools $(ARM64)/fetched
	@PKG_CONFIG_SYSROOT_DIR=$(ARM64_ROOT) PKG_CONFIG_SYSTEM_INCLUDE_PATH=$(ARM64_HEADERS) \
		PKG_CONFIG_LIBDIR=$(ARM64_LIBRARIES)/pkgconfig:$(ARM64_ROOT)/usr/share/pkgconfig \
		$(MAKE) BUILD=$(ARM64)/cross SANITIZE= ANY_C23=1 GCC_FLAGS= CC='$(ARM64_C23) $(ARM64_SYSROOT)' \
		LDFLAGS='-B$(ARM64_RUNTIME) -L$(ARM64_RUNTIME) -Wl,-rpath-link,$(ARM64_LIBRARIES):$(ARM64_ROOT)/lib/aarch64-linux-gnu'

$(ARM64)/subject: | arm64-perch

test-arm64: $(ARM64)/subject $(BUILD)/perch $(BUILD)/tests/tools/spe_make \
		$(BUILD)/tests/workloads/arm64_specimen
	@cp $(BUILD)/tests/workloads/arm64_specimen $(ARM64)/specimen
	@$(BUILD)/tests/tools/spe_make -o $(ARM64)/spe.data $(ARM64)/specimen
	@tests/arm64/boot $(ARM64)
	@BUILD='$(BUILD)' tests/run tests/arm64/arm64.bats

.PHONY: arm64-tools arm64-perch test-arm64
