#!/bin/sh
# test-dist.sh ARCHIVE
# Checks that what the archive installs runs without the source, and that uninstall removes it all.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix=$work/stage/opt/hotloop

unpack_and_make() {
    mkdir "$work/source"
    tar -xzf "$1" -C "$work/source" --strip-components 1
    make -C "$work/source" setup "$2" BUILD=build CFLAGS=-O0 DESTDIR="$work/stage" PREFIX=/opt/hotloop
    rm -rf "$work/source"
}

unpack_and_make "$1" install
"$prefix/bin/hotloop" report testdata/pages/compare.txt >"$work/report"
test -s "$work/report"
test -s "$prefix/share/man/man1/hotloop.1"

unpack_and_make "$1" uninstall
if find "$work/stage" ! -type d | grep . >&2; then
    echo "make uninstall left those files" >&2
    exit 1
fi
echo "$1 installs, runs without its source, and uninstalls"
