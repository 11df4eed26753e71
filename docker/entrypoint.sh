#!/bin/sh
# Runs smvgen, or the program that the first argument names: NuSMV, python or sh.
set -eu

# Under --read-only, Docker leaves only /dev/shm writable.
[ -w "${TMPDIR:-/tmp}" ] || export TMPDIR=/dev/shm

# The image's user is not root, so a folder that belongs to someone else may be closed to it.
suggest_user() {
    echo "smvgen: User $(id -u) cannot $1 $PWD. Run as its owner," \
        "with docker run --user $(stat -c %u:%g "$PWD")$2." >&2
}
if [ ! -x "$PWD" ]; then
    suggest_user read ""
elif [ ! -w "$PWD" ]; then
    case " $*" in
    *" --out"[\ =][!/]* | *" --out"[\ =]"$PWD"/*) suggest_user "write to" ", and without :ro" ;;
    esac
fi

case "${1-}" in
NuSMV | python | sh) exec "$@" ;;
*) exec smvgen "$@" ;;
esac
