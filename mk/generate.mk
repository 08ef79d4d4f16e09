# The manual and the completions have parts that come from the program's tables. We always install
# fresh copies; `make man` refreshes those in the tree, and `make lint` fails if they are stale.

GENERATOR := $(BUILD)/tools/generate
GENERATED := man/hotloop.1 $(wildcard completions/hotloop.*)
FRESH := $(addprefix $(BUILD)/,$(GENERATED))

.PHONY: man check-generated

## make man          bring man/hotloop.1 and completions/ up to date with the code
man: $(FRESH)
	$(QUIET)for file in $(GENERATED); do \
		cmp -s $(BUILD)/$$file $$file || cp $(BUILD)/$$file $$file || exit 1; done

check-generated: $(FRESH)
	$(QUIET)for file in $(GENERATED); do diff -u $$file $(BUILD)/$$file || \
		{ echo "$$file is stale: run make man" >&2; exit 1; }; done

$(FRESH): $(BUILD)/%: % $(GENERATOR)
	@mkdir -p $(@D)
	$(QUIET)$(GENERATOR) <$< >$@

$(GENERATOR): $(patsubst %.c,$(BUILD)/%.o,$(call find,tools,*.c)) $(LIBRARY)
	$(QUIET)$(LINK) $(RPATH)
