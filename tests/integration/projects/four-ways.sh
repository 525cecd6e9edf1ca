#!/usr/bin/env bash
# The same sample packs from its build tree, its source folder, kpack.toml and kpack_add_bundle.
source "$(dirname "$0")/../../support/project.sh"

need_hosts glibc-2.17
cp -r "$root/samples/project" src
works() {
  exits 0 on_host glibc-2.17 "./$1" -v
  same "$(outcomes)" 'Sum.AddsTheInput=PASSED Sum.OfNothingIsZero=PASSED compare-report=PASSED write-report=PASSED'
}
build -DCMAKE_PREFIX_PATH="$KPACK_BUILD"
pack build -o from-tree
same "$(kpack inspect --json from-tree | query '.name, .version')" 'sums 1.0.0'
works from-tree
pack src/tests -o from-source
mentions src/tests 'source folder' 'in build'
works from-source
exits 0 kpack bundle --config src/kpack.toml -o from-toml --check
prints 'check passed'
works from-toml
same "$(./from-toml --list --profile smoke | xargs)" 'Sum.AddsTheInput Sum.OfNothingIsZero'

for GENERATOR in Ninja 'Unix Makefiles'; do
  rm -r build
  exits 0 cmake -S src -B build -G "$GENERATOR" -DCMAKE_PREFIX_PATH="$KPACK_BUILD"
  make_bundle() { exits 0 cmake --build build --target gpu-tests; }
  make_bundle
  works build/bundles/gpu-tests
  make_bundle
  lacks wrote
  for change in src/tests/data/numbers.txt src/sum.cpp "src/tests/data/new-$GENERATOR"; do
    sleep 0.05 # For a file's time to differ.
    touch "$change"
    make_bundle
    prints wrote
  done
done
