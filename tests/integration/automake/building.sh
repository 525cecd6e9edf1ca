#!/usr/bin/env bash
# --build and --target build what the tests need, and run neither a test nor check-local.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/automake.sh"

am src <<<'SUBDIRS = tests'
am src/tests <<'END'
check_PROGRAMS = first second
TESTS = $(check_PROGRAMS) made.test
made.test: ; printf '#!/bin/sh\n./first' >$@ && chmod +x $@
check-local: ; false
END
echo 'int main(void) { return VALUE != 5; }' | tee src/tests/first.c >src/tests/second.c
generate src AC_PROG_CC
rm src/configure

pack src --build -D CPPFLAGS=-DVALUE=5 -m 'not recipe'
passes 3
silent find kpack-build -name '*.trs'
pack src -D CPPFLAGS=-DVALUE=5 -m 'not recipe'
rm -r kpack-build

configure CPPFLAGS=-DVALUE=5
refused 4 'configured already' --tests build -D CPPFLAGS=-DVALUE=6
refused 1 tests/first --tests build -m 'not recipe'
pack build --target second
absent build/tests/first
passes 1

# The Makefile that the build renews has one more program.
sed -i 's/first second/& third/' src/tests/Makefile.am
cp src/tests/{first,third}.c
pack build --build -m 'not recipe'
passes 4
