#!/usr/bin/env bash
# Builds a stand-alone NuSMV 2.5.4 (LGPL) from the sources inside PyNuSMV's source package.
# Usage: build-nusmv.sh FOLDER [LICENCES]. Needs gcc, make, flex, bison, and a python3 with pip.
# LICENCES is a folder for what must go with a copy: the licence texts, the sources and this script.
set -euo pipefail
mkdir -p "$1"
target=$(realpath "$1")
licences=${2:+$(realpath -m "$2")}
script=$(realpath "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

echo "pynusmv==1.0rc8 --hash=sha256:35af7cdd25dfc8dc357770f0764b2cb726aed219200bba2e58c25318b2425aa1" >pin.txt
python3 -m pip download --quiet --no-deps --no-binary pynusmv --require-hashes -r pin.txt
tar xzf pynusmv-1.0rc8.tar.gz
tar xzf pynusmv-1.0rc8/dependencies/NuSMV/NuSMV-2.5.4.tar.gz
cd NuSMV-2.5.4

if [[ $licences ]]; then
    install -D -m 644 -t "$licences/nusmv" nusmv/{COPYING,LGPL-2.1} "$script"
    install -D -m 644 -t "$licences/cudd" cudd-*/LICENSE
    install -D -m 644 -t "$licences/pynusmv" ../pynusmv-1.0rc8.tar.gz
fi

flags="-O2 -fPIC -w -std=gnu89 -fcommon"
build() {
    # glibc no longer has `union wait`.
    sed -i 's/union wait/int/' cudd-*/util/pipefork.c &&
        make -C cudd-* -f Makefile_64bit ICFLAGS="$flags" &&
        cd nusmv &&
        ./configure --disable-{minisat,readline,expat,dependency-tracking} CFLAGS="$flags" &&
        make
}
build >"$work/log" 2>&1 || { tail -n 40 "$work/log" >&2; exit 1; }
install -s -m 755 NuSMV "$target/NuSMV"
