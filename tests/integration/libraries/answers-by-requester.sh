#!/usr/bin/env bash
# Plugins that open the same library name each get their own file, even if the plugins are identical.
source "$(dirname "$0")/../../support/lib.sh"

# shellcheck disable=SC2016 # It is for ld.so.
origin='-Wl,-rpath,$ORIGIN'
opener='int answer(void) { return ((int (*)(void))dlsym(dlopen("libbackend.so", RTLD_NOW), "answer"))(); }'
for n in 1 2 3; do answering "tests/$n/libbackend.so" "$n"; done
library tests/1/libplugin.so "$opener" "$origin"
cp tests/1/libplugin.so tests/2/
library tests/3/libplugin.so "$opener" -Wl,-rpath,"$PWD/tests/3"
for n in 1 2 3; do
  opening "tests/test_$n" "./$n/libplugin.so" "$n" "$origin/1"
  (cd tests && "./test_$n")
done
program tests/test_twins 'int main(void) {
    return dlopen("./1/libplugin.so", RTLD_NOW) == dlopen("./2/libplugin.so", RTLD_NOW);
  }'
pack tests
rm -r tests
passes 4
