# From a fresh machine to a bug found and fixed.

demo:
	@$(SETUP) install '$(LINUX_SRC)' build
	@$(MAKE) -j"$$(nproc)" all
	@scripts/demo '$(BUILD)'

.PHONY: demo
