# make install, uninstall, man and deb.

PREFIX ?= /usr/local
DESTDIR ?=
SHARE = $(DESTDIR)$(PREFIX)/share

# A command's page is in section 1. A topic goes into section 7, with perch- before its name.
COMMAND_PAGES := $(wildcard Documentation/perch*.md)
TOPIC_PAGES := $(filter-out $(COMMAND_PAGES),$(wildcard Documentation/*.md))
MAN_PAGES := $(COMMAND_PAGES:Documentation/%.md=man1/%.1) $(TOPIC_PAGES:Documentation/%.md=man7/perch-%.7)
ZSH_FUNCTIONS = $(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)

$(BUILD)/man/man1/%.1: Documentation/%.md scripts/man-page
	@scripts/man-page $< $@

$(BUILD)/man/man7/perch-%.7: Documentation/%.md scripts/man-page
	@scripts/man-page $< $@

$(BUILD)/completion.%: $(BUILD)/perch
	@$< completion $* >$@

man: $(MAN_PAGES:%=$(BUILD)/man/%)

install: $(BUILD)/perch man $(BUILD)/completion.bash $(BUILD)/completion.zsh
	install -D -m 755 $(BUILD)/perch '$(DESTDIR)$(PREFIX)/bin/perch'
	install -D -m 644 -t '$(SHARE)/man/man1' $(addprefix $(BUILD)/man/,$(filter man1/%,$(MAN_PAGES)))
	install -D -m 644 -t '$(SHARE)/man/man7' $(addprefix $(BUILD)/man/,$(filter man7/%,$(MAN_PAGES)))
	install -D -m 644 $(BUILD)/completion.bash '$(SHARE)/bash-completion/completions/perch'
	install -D -m 644 $(BUILD)/completion.zsh '$(SHARE)/zsh/$(ZSH_FUNCTIONS)/_perch'

uninstall:
	rm -f '$(DESTDIR)$(PREFIX)/bin/perch' $(MAN_PAGES:%='$(SHARE)/man/%') \
		'$(SHARE)/bash-completion/completions/perch' '$(SHARE)/zsh/$(ZSH_FUNCTIONS)/_perch'

deb:
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s install PREFIX=/usr DESTDIR='$(abspath $(BUILD))/deb/debian/perch'
	@scripts/deb $(BUILD)/deb $(BUILD)

.PHONY: man install uninstall deb
