#!/usr/bin/env bash
# The shim has no relocations, the audit module needs no libc, and the preloaded library needs no particular glibc
# version.
source "$(dirname "$0")/../../support/lib.sh"

program tests/a_test 'int main(void) {}'
pack tests
exits 0 kpack extract gpu-tests folder
cd folder/loader || exit

LC_ALL=C exits 0 readelf --relocs shim
prints 'no relocations'
silent nm -D --undefined-only audit.so
LC_ALL=C exits 0 readelf --version-info preload.so
prints 'No version information'
same "$(nm -D --defined-only -j preload.so | LC_ALL=C sort | xargs)" '__newlocale iconv_open newlocale setlocale'
