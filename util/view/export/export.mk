# What the exports generate: pprof's encoder, and the HTML page in one file.

EXPORT := util/view/export
GENERATED += $(BUILD)/$(EXPORT)/pprof.pb-c.h
LIBRARY_OBJECTS += $(BUILD)/$(EXPORT)/pprof.pb-c.o

$(BUILD)/%.pb-c.c $(BUILD)/%.pb-c.h: %.proto
	@mkdir -p $(@D)
	@echo "  GEN $<"
	@protoc --c_out=$(BUILD) $<

$(BUILD)/$(EXPORT)/pprof.pb-c.o: $(BUILD)/$(EXPORT)/pprof.pb-c.c | $(GENERATED)
	@$(CC) $(PERCH_CFLAGS) -c -o $@ $<

PAGE := $(EXPORT)/page
GENERATED += $(BUILD)/$(PAGE).html

$(BUILD)/$(PAGE).html: $(PAGE)/assemble $(PAGE)/page.html $(PAGE)/page.css \
		$(patsubst %,$(PAGE)/%.js,common flame functions types lines main)
	@mkdir -p $(@D)
	@echo "  GEN $(PAGE)"
	@$^ >$@
