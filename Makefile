# `make` builds build/hotloop, and `make help` lists the other targets. They are defined in mk/.

BUILD ?= build
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local

# Login nodes are shared, so we take no more than four cores unless told to.
JOBS ?= $(shell cores=$$(nproc); echo $$((cores < 4 ? cores : 4)))
IN_PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:

ifeq ($(filter setup,$(MAKECMDGOALS)),)

include mk/build.mk
include $(filter-out mk/build.mk,$(sort $(wildcard mk/*.mk)))

.PHONY: help
help:
	@sed -n 's/^## //p' Makefile $(sort $(wildcard mk/*.mk))

else

# The flags depend on what setup installs, so a second make sees to the other goals.
OTHER_GOALS := $(filter-out setup,$(MAKECMDGOALS))
.PHONY: setup $(OTHER_GOALS)

## make setup        install what is missing: as root with apt or dnf, else from conda-forge
setup:
	@scripts/packages.sh install build test $(filter static lint,$(OTHER_GOALS))
	$(if $(OTHER_GOALS),@$(MAKE) $(IN_PARALLEL) $(OTHER_GOALS))

$(OTHER_GOALS): setup
	@:

endif
