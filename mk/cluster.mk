# `hotloop record` under real launchers.

.PHONY: test-cluster

## make test-cluster record under Open MPI and a one-node Slurm, which it installs (as root)
test-cluster: $(PROGRAM)
	$(QUIET)tests/cluster/install.sh
	$(QUIET)tests/cluster/with-slurm.sh tests/cluster/check.sh $(abspath $(PROGRAM))
