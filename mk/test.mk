# Tests and benchmarks. Each file tests/**/NAME_test.c or tests/bench/NAME_bench.c is a program.

TESTS := $(addprefix $(BUILD)/,$(basename $(call only,$(call find,tests,*_test.c))))
BENCHES := $(addprefix $(BUILD)/,$(basename $(call only,$(call find,tests/bench,*_bench.c))))
SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(call find,tests/support,*.c))

TEST_FLAGS := -Itests -DHOTLOOP='"$(PROGRAM)"' $(call pkg_config,--cflags-only-I cmocka)
TEST_LIBS := $(call pkg_config,--libs-only-L --libs-only-l cmocka)
THREADED := $(addprefix $(BUILD)/threads/tests/,read/loader_test app/reload_test)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: test sanitize test-threads bench

## make test         run the tests; ONLY=WORD keeps to those with WORD in their path
test: $(PROGRAM) $(TESTS)
	@scripts/run-tests.sh $(JOBS) $(TESTS)

## make sanitize     run the tests under AddressSanitizer and UndefinedBehaviorSanitizer
sanitize: export LSAN_OPTIONS := suppressions='$(CURDIR)/tests/leaks.supp':print_suppressions=0
sanitize:
	@$(MAKE) $(IN_PARALLEL) test BUILD=$(BUILD)/san CFLAGS='-Og -g1 $(SANITIZERS)'

## make test-threads run the tests of loading and reloading under ThreadSanitizer
test-threads:
	@$(MAKE) $(IN_PARALLEL) $(THREADED) BUILD=$(BUILD)/threads CFLAGS='-O0 -g1 -fsanitize=thread'
	@scripts/run-tests.sh 1 $(THREADED)

## make bench        run the benchmarks, one at a time; takes ONLY too
bench: $(PROGRAM) $(BENCHES)
	@for bench in $(BENCHES); do $$bench || exit 1; done

$(BUILD)/tests/%.o: SOURCE_FLAGS += $(TEST_FLAGS)
# cmocka 2 deprecates assertions in favour of ones that cmocka 1 lacks.
$(BUILD)/tests/%.o $(BUILD)/tidy/tests/%.passed: WARNINGS += -Wno-deprecated-declarations
$(SUPPORT) $(TESTS:=.o) $(BENCHES:=.o): | $(BUILD)/packages/test

$(BUILD)/libsupport.a: $(SUPPORT)

$(BUILD)/tests/%: $(BUILD)/tests/%.o $(BUILD)/libsupport.a $(LIBRARY)
	$(QUIET)$(LINK) $(TEST_LIBS) $(RPATH)
