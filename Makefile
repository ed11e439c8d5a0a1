# Builds build/perch. `make demo` and `make test` also install what is missing; `make` does not.

SANITIZE ?=
comma := ,
BUILD ?= build$(if $(SANITIZE),/$(firstword $(subst $(comma), ,$(SANITIZE))))
LINUX_SRC ?= build/linux
PKG_CONFIG ?= pkg-config
CFLAGS ?= $(if $(SANITIZE),-O1,-O2) -g
# Where `cc` is older than GCC 16, `make setup` puts one into build/toolchain.
ifeq ($(origin CC),default)
CC := $(or $(wildcard build/toolchain/cc),cc)
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory

PACKAGES := libdw libelf libtraceevent libunwind-generic ncursesw capstone jansson \
	libprotobuf-c libzstd liblzma zlib
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings \
	-Wvla -Wno-unused-parameter -Wno-missing-field-initializers $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
# Structs are hashed and written to files as bytes, so an initializer must clear all of them.
GCC_FLAGS := -fzero-init-padding-bits=all
# Linked in, a sanitizer needs no library from the compiler's folder, which no package owns.
GCC_FLAGS += $(if $(SANITIZE),-static-libasan -static-libubsan -static-libtsan -static-libgcc)

PERCH_CPPFLAGS := -std=gnu23 -D_GNU_SOURCE -I. -I$(BUILD) --embed-dir=$(BUILD) -isystem $(BUILD)/libperf/include \
	-isystem $(LINUX_SRC)/tools/lib/perf/include \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $(PACKAGES) 2>/dev/null))
PERCH_CFLAGS = $(PERCH_CPPFLAGS) $(CPPFLAGS) $(GCC_FLAGS) $(WARNINGS) $(SANITIZERS) -pthread $(CFLAGS)
PERCH_LIBS := -Wl,--as-needed,--gc-sections,--build-id $(shell $(PKG_CONFIG) --libs $(PACKAGES) 2>/dev/null) \
	-lZydis -liberty -lm
SETUP = PKG_CONFIG='$(PKG_CONFIG)' CC='$(CC)' scripts/setup
LINK = $(CC) $(GCC_FLAGS) $(SANITIZERS) -pthread $(CFLAGS) $(LDFLAGS)

COMMAND_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard cmd/*.c))
LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(shell find util arch -name '*.c' | sort))

all: $(BUILD)/perch

# A folder's rules.mk may add to LIBRARY_OBJECTS, GENERATED (headers) and TEST_PROGRAMS.
GENERATED :=
TEST_PROGRAMS :=
include $(shell find arch util scripts tests -name '*.mk' | sort)

$(BUILD)/perch: $(COMMAND_OBJECTS) $(LIBRARY_OBJECTS)
	@echo "  LD $@"
	@$(LINK) -o $@ $^ $(PERCH_LIBS)

$(BUILD)/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(PERCH_CFLAGS) -MMD -MP -c -o $@ $<

# What scripts/lint gives to clang-tidy.
lint-flags:
	@echo $(PERCH_CPPFLAGS)

lint-flags-libperf:
	@echo $(LIBPERF_INTERNAL)

setup:
	@$(SETUP) install '$(LINUX_SRC)' build

clean:
	rm -rf $(filter-out build/linux build/toolchain,$(wildcard build/*))

-include $(shell find $(BUILD)/cmd $(BUILD)/util $(BUILD)/arch $(BUILD)/tests -name '*.d' 2>/dev/null)

.PHONY: all setup clean lint-flags lint-flags-libperf
.SECONDARY:
.DELETE_ON_ERROR:
