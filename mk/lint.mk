# The checks of the source and of what we ship. `make test` and `make sanitize` are in test.mk.

C_FILES := $(call find,src tests tools,*.c)
HEADERS := $(call find,include src tests tools,*.h)
CODE := $(call only,$(C_FILES) $(HEADERS))
LINTS := lint-format lint-layers lint-scripts lint-man lint-gcc lint-clang lint-tidy

.PHONY: format lint $(LINTS) objects test-static test-dist

## make format       lay the code out with clang-format
format:
	$(QUIET)clang-format -i $(CODE)

## make lint         all of lint-format, -layers, -scripts, -man, -gcc, -clang and -tidy
lint: $(LINTS)
$(LINTS): | $(BUILD)/packages/lint

lint-format:
	$(QUIET)clang-format --dry-run --Werror $(CODE)

lint-layers:
	$(QUIET)scripts/check-layers.sh

lint-scripts:
	$(QUIET)shellcheck .ci/run $(call find,scripts tests testdata,*.sh) completions/hotloop.bash

# Whether the pages that ours refer to are installed says nothing about ours.
lint-man: check-generated
	$(QUIET)! mandoc -T lint man/hotloop.[15] 2>&1 | grep -vE 'referenced manual|mandoc\.db'

# Some warnings come only from the optimiser, so this compiles for real.
lint-gcc lint-clang: lint-%:
	@$(MAKE) objects CC=$* BUILD=$(BUILD)/$* CFLAGS='-O2 -Werror'

objects: $(patsubst %.c,$(BUILD)/%.o,$(filter %.c,$(CODE)))

$(BUILD)/tests/analysis/programs/%.o: SOURCE_FLAGS += -fopenmp

lint-tidy: $(patsubst %.c,$(BUILD)/tidy/%.passed,$(filter %.c,$(CODE)))

# Even with --quiet it counts the warnings that it hid, so its output shows only on failure.
$(BUILD)/tidy/%.passed: %.c $(HEADERS) .clang-tidy | $(BUILD)/packages/lint
	@mkdir -p $(@D)
	$(QUIET)clang-tidy --quiet $< -- $(SOURCE_FLAGS) $(TEST_FLAGS) >$@ 2>&1 || { cat $@; exit 1; }

## make test-static  open pages with the static binary in an empty chroot (as root)
test-static: static
	$(QUIET)scripts/test-static.sh $(BUILD)/hotloop-static

## make test-dist    install from the archive, delete the source, open a page and uninstall
test-dist: dist
	+$(QUIET)scripts/test-dist.sh $(ARCHIVE)
