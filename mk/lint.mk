# The checks of the source and of what we ship. `make test` and `make sanitize` are in test.mk.

C_FILES := $(call find,src tests tools,*.c)
HEADERS := $(call find,include src tests tools,*.h)
CODE := $(call only,$(C_FILES) $(HEADERS))
LINTS := lint-format lint-layers lint-scripts lint-man lint-gcc lint-tidy lint-paths
COMMA := ,

.PHONY: format lint $(LINTS) analysed objects test-static test-dist

## make format       lay the code out with clang-format
format:
	$(QUIET)clang-format -i $(CODE)

## make lint         all of lint-format, -layers, -scripts, -man, -gcc, -tidy and -paths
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

# Some of gcc's warnings come only from its optimiser. clang's all come from its front end, so
# lint-tidy gives those.
lint-gcc:
	@$(MAKE) objects CC=gcc BUILD=$(BUILD)/gcc CFLAGS='-O2 -Werror'

objects: $(patsubst %.c,$(BUILD)/%.o,$(filter %.c,$(CODE)))

$(BUILD)/tests/analysis/programs/%.o: SOURCE_FLAGS += -fopenmp

lint-tidy: $(patsubst %.c,$(BUILD)/tidy/%.passed,$(filter %.c,$(CODE)))

# Following every path takes nine tenths of clang-tidy's time, so it is kept to the files that differ
# from the last commit that passed whole. SINCE= takes all, as does a checkout without that commit.
SINCE ?= $(shell cat .ci/analysed)
CHANGED := $(shell git diff --name-only '$(SINCE)' -- 2>/dev/null && git ls-files -o --exclude-standard \
	|| echo .clang-tidy)
lint-paths: $(patsubst %,$(BUILD)/paths/%.passed, \
	$(if $(filter .clang-tidy,$(CHANGED)),$(CODE),$(filter $(CHANGED),$(CODE))))

## make analysed     follow the paths of all files, and have lint-paths start from this commit
analysed:
	@git diff --quiet HEAD || { echo "Commit your changes first." >&2; exit 1; }
	@$(MAKE) $(IN_PARALLEL) lint-paths SINCE= ONLY=
	git rev-parse HEAD >.ci/analysed

# Even with --quiet it counts the warnings that it hid, so its output shows only on failure.
define tidy
	@mkdir -p $(@D)
	@$(CC) -xc $(SOURCE_FLAGS) $(TEST_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	$(QUIET)clang-tidy --quiet --checks='$(1)' $< -- -xc $(SOURCE_FLAGS) $(TEST_FLAGS) $(2) \
		>$@ 2>&1 || { cat $@; exit 1; }
endef

$(BUILD)/tidy/%.passed: %.c .clang-tidy | $(BUILD)/packages/lint
	$(call tidy,-clang-analyzer-*,$(WARNINGS) -Werror)

$(BUILD)/paths/%.passed: % .clang-tidy | $(BUILD)/packages/lint
	$(call tidy,-bugprone-*$(COMMA)-misc-*$(COMMA)-readability-*)

-include $(call find,$(BUILD)/tidy $(BUILD)/paths,*.d)

## make test-static  record and browse with the static binary in an empty chroot (as root)
test-static: static
	$(QUIET)scripts/test-static.sh $(BUILD)/hotloop-static

## make test-dist    install from the archive, delete the source, open a page and uninstall
test-dist: dist
	+$(QUIET)scripts/test-dist.sh $(ARCHIVE)
