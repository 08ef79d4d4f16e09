#!/bin/sh
# copy-libraries.sh PROGRAM FROM TO
# Copies to the directory TO each shared library that PROGRAM loads from below FROM, if any.
set -eu

ldd "$1" | sed -n 's/^\s*\(\S*\) => \(.*\) (0x.*/\1 \2/p' | while read -r name path; do
    case $path in
    "$2"/*) install -D "$path" "$3/$name" ;;
    esac
done
