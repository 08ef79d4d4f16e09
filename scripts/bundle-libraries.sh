#!/bin/sh
# bundle-libraries.sh PROGRAM DEPS TO
# Copies to the directory TO what PROGRAM needs of the conda-forge packages below DEPS.
set -euf

# The whole database is thousands of files. Other terminals get hotloop's own description.
TERMINALS='alacritty* dumb foot* gnome* *kitty* konsole* linux nsterm* putty* rxvt* screen
    screen-256color screen.xterm* st st-256color tmux* vt100 vt220 vte* wezterm xterm xterm-*color'

ldd "$1" | sed -n 's/^\s*\(\S*\) => \(.*\) (0x.*/\1 \2/p' | while read -r name path; do
    case $path in
    "$2"/*) install -D "$path" "$3/$name" ;;
    esac
done

# This ncurses cannot read the system's database, whose folders are named otherwise.
database=$2/libraries/share/terminfo
for pattern in $TERMINALS; do
    find -L "$database" -type f -name "$pattern" -printf '%P\n'
done | while read -r entry; do
    install -D -m 644 "$database/$entry" "$3/terminfo/$entry"
done
