#!/bin/sh
# Installs the packages for `make test-cluster`, and keeps their daemons from starting.
set -eu

scripts/packages.sh check cluster 2>/dev/null && exit

# Debian's packages ask this program whether to start a service, and 101 is "no".
policy=/usr/sbin/policy-rc.d
if [ ! -e $policy ]; then
    trap 'rm -f $policy' EXIT
    trap exit HUP INT TERM
    printf '#!/bin/sh\nexit 101\n' >$policy
    chmod +x $policy
fi

new_services=
for service in munge slurmctld slurmd; do
    [ -e /etc/init.d/$service ] || new_services="$new_services $service"
done

scripts/packages.sh install cluster

# Nor are they to start at the next boot.
for service in $new_services; do
    [ ! -e "/etc/init.d/$service" ] || update-rc.d "$service" disable
done
