#!/bin/sh
# Finds and installs the packages of packages.txt. Run it from the root of the checkout.
#
#   packages.sh check PURPOSE...       fail, naming them, if any are missing
#   packages.sh install PURPOSE...     install those that are missing
#   packages.sh libraries PURPOSE...   print the libraries' names for pkg-config
#   packages.sh pkg-config ARG...      run pkg-config on the libraries that we build with
#
# Lists of names are split into words on purpose.
# shellcheck disable=SC2046,SC2086
set -euf

# Programs are kept apart, so that the libraries they bring along never mix with the system's.
libraries=$PWD/.deps/libraries
programs=$PWD/.deps/programs
PATH=$PATH:$programs/bin

# The columns of packages.txt.
NAME=3 APT=4 DNF=5 CONDA=6

has() {
    command -v "$1" >/dev/null
}

rows_for() {
    for purpose; do
        grep "^$purpose " scripts/packages.txt
    done
}

of_kind() {
    awk -v kind="$1" '$2 == kind'
}

# Prints on one line the distinct names in a column of the rows on standard input.
column() {
    awk -v n="$1" '{ print $n }' | tr , '\n' | awk 'NF && $0 != "-" && !seen[$0]++' | paste -sd ' '
}

pkg_config() {
    if [ -e "$libraries/complete" ]; then
        PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$libraries/lib/pkgconfig:$libraries/share/pkgconfig \
            pkg-config "$@"
    else
        pkg-config "$@"
    fi
}

compiler() {
    if [ -x "$programs/bin/cc" ]; then echo "${CC:-.deps/programs/bin/cc}"; else echo "${CC:-cc}"; fi
}

# An old system's compiler, or one without the C library's headers, counts as missing.
compiles_c11() {
    echo 'int x = _Generic(0, int: 0);' | $(compiler) -std=c11 -include stdio.h -fsyntax-only -xc -
}

is_present() {
    case $1:$2 in
    program:cc) compiles_c11 ;;
    program:*) has "$2" ;;
    library:*) pkg_config --exists "$(echo "$2" | sed 's/>=/ & /')" ;;
    header:*) [ -e "$(clang -print-resource-dir)/include/$2" ] ;;
    file:*) [ -e "$($(compiler) -print-file-name="$2")" ] ;;
    esac 2>/dev/null
}

missing_rows_for() {
    rows_for "$@" | while read -r purpose kind name packages; do
        is_present "$kind" "$name" || echo "$purpose $kind $name $packages"
    done
}

check() {
    missing=$(missing_rows_for "$@")
    [ -n "$missing" ] || return 0
    cat >&2 <<END
Missing: $(echo "$missing" | column $NAME)
  Debian, Ubuntu:  apt-get install $(echo "$missing" | column $APT)
  Fedora, RHEL:    dnf install $(echo "$missing" | column $DNF)
  Or put "setup" before your target, as in "make setup all". Without root, that needs micromamba,
  mamba or conda on PATH; on a cluster, "module avail" may list one. See docs/install.md.
END
    return 1
}

# Mamba and conda are often shell functions, which leave the program's path in a variable.
find_conda() {
    for candidate in micromamba "${MAMBA_EXE:-mamba}" mamba "${CONDA_EXE:-conda}" conda; do
        command -v "$candidate" && return
    done
}

conda_install() {
    prefix=$1
    shift
    [ $# -gt 0 ] || return 0
    echo "Installing from conda-forge into $prefix: $*"
    if [ -d "$prefix/conda-meta" ]; then verb=install; else verb=create; fi
    "$conda" $verb --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
    touch "$prefix/complete"
}

# If one library is missing we take them all, since those of two package sets do not mix.
install_with_conda() {
    conda_install "$programs" $(missing_rows_for "$@" | of_kind program | column $CONDA)
    if [ -n "$(missing_rows_for "$@" | of_kind library)" ]; then
        conda_install "$libraries" libiconv $(rows_for build test | of_kind library | column $CONDA)
    fi
}

install() {
    missing=$(missing_rows_for "$@")
    [ -n "$missing" ] || return 0
    if [ "$(id -u)" = 0 ] && has apt-get; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
            $(echo "$missing" | column $APT)
    elif [ "$(id -u)" = 0 ] && has dnf; then
        dnf install -y $(echo "$missing" | column $DNF)
    fi
    # The system's own packages can be too old, as SQLite is on RHEL 8 and 9.
    [ -n "$(missing_rows_for "$@")" ] || return 0
    if conda=$(find_conda); then
        install_with_conda "$@"
    else
        echo "Cannot install: this needs root and recent packages, or micromamba, mamba or conda." >&2
    fi
    check "$@"
}

command=${1:-}
[ $# -eq 0 ] || shift
case $command in
check | install) "$command" "$@" ;;
libraries) rows_for "$@" | of_kind library | column $NAME | sed 's/>=[^ ]*//g' ;;
pkg-config) pkg_config "$@" ;;
*) echo "usage: $0 check|install|libraries PURPOSE..., or $0 pkg-config ARG..." >&2 && exit 2 ;;
esac
