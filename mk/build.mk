# The program, and the flags and rules that the other files of mk/ build on.

find = $(sort $(shell find $(1) -name '$(2)' 2>/dev/null))
# ONLY=WORD keeps to the files that have WORD in their path.
only = $(foreach file,$(1),$(if $(findstring $(or $(ONLY),/),$(file)),$(file)))
# V=1 shows the commands.
QUIET := $(if $(V),,@)

# Without root, `make setup` leaves programs and libraries in .deps.
export PATH := $(PATH):$(CURDIR)/.deps/programs/bin
ifeq ($(origin CC),default)
CC := $(or $(wildcard .deps/programs/bin/cc),cc)
endif

LIBRARIES := $(shell scripts/packages.sh libraries build)
pkg_config = $(shell scripts/packages.sh pkg-config $(1) 2>/dev/null)

# Present once setup has taken the libraries from conda-forge, and touched when they change.
CONDA_STAMP := $(wildcard .deps/libraries/complete)
ifneq ($(CONDA_STAMP),)
CONDA := $(CURDIR)/.deps/libraries
CONDA_INCLUDES := -I$(CONDA)/include
# The headers there include GNU libiconv's, which hides the C library's. An RPATH, unlike the newer
# RUNPATH, wins over the LD_LIBRARY_PATH that a cluster's modules set.
CONDA_LIBS := -L$(CONDA)/lib -liconv -Wl,-rpath-link,$(CONDA)/lib -Wl,--disable-new-dtags
RPATH := -Wl,-rpath,$(CONDA)/lib
endif

# For __cxa_demangle. The small static library starts sooner, but not every system has it.
DEMANGLER = $(if $(wildcard $(shell $(CC) -print-file-name=libsupc++.a)),-lsupc++,-l:libstdc++.so.6)

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef -Wwrite-strings
SOURCE_FLAGS := -std=c11 -D_GNU_SOURCE -Iinclude -Isrc \
	$(patsubst -I%,-isystem %,$(CONDA_INCLUDES) $(call pkg_config,--cflags-only-I $(LIBRARIES)))
LIBS := -Wl,--as-needed $(call pkg_config,--libs-only-L --libs-only-l $(LIBRARIES)) $(CONDA_LIBS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o %.a,$^) $(LIBS) $(DEMANGLER) -lm -ldl -pthread -o $@

PROGRAM := $(BUILD)/hotloop
LIBRARY := $(BUILD)/libhotloop.a
MAIN := $(BUILD)/src/cli/main.o
LATE := $(BUILD)/src/cli/late_libraries.o
OBJECTS := $(filter-out $(MAIN) $(LATE),$(patsubst %.c,$(BUILD)/%.o,$(call find,src,*.c)))

.PHONY: all demo clean
.SECONDARY:

## make              build build/hotloop; takes CC, CFLAGS, LDFLAGS, BUILD=DIR and V=1
all: $(PROGRAM)

## make demo         open recordings of testdata/demo/heat.c under gcc and clang
demo: $(PROGRAM)
	@$(PROGRAM) testdata/demo/gcc.hlp testdata/demo/clang.hlp

## make clean        remove what was built, but not .deps/
clean:
	rm -rf $(BUILD)

# Stops, naming them, if packages for this purpose are missing.
$(BUILD)/packages/%: scripts/packages.txt
	@CC='$(CC)' scripts/packages.sh check $*
	@mkdir -p $(@D) && touch $@

$(BUILD)/%.o: %.c $(CONDA_STAMP) | $(BUILD)/packages/build
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP -c $< -o $@

# The assembler embeds these, unseen by -MMD.
$(BUILD)/src/tui/theme.o: $(wildcard themes/*.yaml)
# Link-time optimisation would part the embedded themes from the code that names them.
$(BUILD)/src/tui/theme.o: override CFLAGS += -fno-lto

# The name that the loader knows a library by. Where there is none, it is linked as the others are.
soname = $(shell readelf -d $(call pkg_config,--variable=libdir $(1))/lib$(2).so 2>/dev/null | \
	sed -n 's/.*SONAME.*\[\(.*\)\]/\1/p')
late = $(addprefix -DLATE_$(2)=,$(patsubst %,'"%"',$(call soname,$(1),$(2))))
$(LATE): SOURCE_FLAGS += $(call late,capstone,capstone) $(call late,libxml-2.0,xml2)

$(BUILD)/%.a:
	$(QUIET)rm -f $@ && $(AR) qcs $@ $^

$(LIBRARY): $(OBJECTS)

$(PROGRAM): $(MAIN) $(LATE) $(LIBRARY)
	$(QUIET)$(LINK) $(RPATH)
	@echo "Built $@"

-include $(call find,$(BUILD)/src $(BUILD)/tests $(BUILD)/tools,*.d)
