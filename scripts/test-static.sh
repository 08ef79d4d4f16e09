#!/bin/sh
# test-static.sh PROGRAM
# Checks that PROGRAM needs no other file: no library, character set or terminfo database.
set -eu

page=testdata/pages/compare.txt
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

cp "$1" "$root/hotloop"
cp $page "$root/page.txt"
iconv -f UTF-8 -t UTF-16 $page >"$root/utf-16.txt"

expected=$("$1" report --format csv $page)
for file in page.txt utf-16.txt; do
    if [ "$(chroot "$root" /hotloop report --format csv $file)" != "$expected" ]; then
        echo "$1 does not read $file in an empty chroot" >&2
        exit 1
    fi
done

# script(1) gives it a terminal, on which h opens the help and Q quits.
screen=$(printf hQ | TERM=xterm timeout 60 \
    script -qec "stty rows 24 cols 80; chroot '$root' /hotloop page.txt" /dev/null)
case $screen in
*"$(printf '\033[?1049h')"*) echo "$1 reports and browses in an empty chroot" ;;
*) echo "$1 does not browse in an empty chroot: $screen" >&2 && exit 1 ;;
esac
