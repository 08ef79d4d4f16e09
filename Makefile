BUILD ?= build
CFLAGS ?= -O2 -g
PACKAGES := ncursesw yaml-0.1 jansson libxml-2.0 zlib libzstd libdw libelf capstone sqlite3
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef -Wwrite-strings
ALL_CFLAGS := -std=c11 -D_GNU_SOURCE -Iinclude -Isrc $(WARNINGS) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I $(PACKAGES))) $(CFLAGS)
LIBS := -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES)) -lsupc++ -lm

find = $(sort $(shell find $(1) -name '$(2)' 2>/dev/null))
OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out src/cli/main.c,$(call find,src,*.c)))
SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(call find,tests/support,*.c))
TESTS := $(patsubst %.c,$(BUILD)/%,$(call find,tests,*_test.c))
BENCHES := $(patsubst %.c,$(BUILD)/%,$(call find,tests/bench,*_bench.c))
PROGRAM := $(if $(wildcard src/cli/main.c),$(BUILD)/hotloop,$(BUILD)/libhotloop.a)

.PHONY: all test bench clean
.SECONDARY:
all: $(PROGRAM)

$(BUILD)/src/tui/theme.o: $(wildcard themes/*.yaml)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(ALL_CFLAGS) $(if $(filter tests/%,$<),-Itests -DHOTLOOP='"$(BUILD)/hotloop"') -MMD -MP -c $< -o $@

$(BUILD)/libhotloop.a: $(OBJECTS)
$(BUILD)/libsupport.a: $(SUPPORT)
$(BUILD)/%.a:
	@rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/hotloop: $(BUILD)/src/cli/main.o $(BUILD)/libhotloop.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/tests/%: $(BUILD)/tests/%.o $(BUILD)/libsupport.a $(BUILD)/libhotloop.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -lcmocka -o $@

# ONLY=WORD keeps to the programs that have WORD in their path.
only = $(foreach program,$(1),$(if $(findstring $(or $(ONLY),/),$(program)),$(program)))

test: $(PROGRAM) $(call only,$(TESTS))
	@failed=0; for test in $(call only,$(TESTS)); do $$test || failed=1; done; exit $$failed

bench: $(PROGRAM) $(call only,$(BENCHES))
	@for bench in $(call only,$(BENCHES)); do $$bench || exit 1; done

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
