#!/usr/bin/env bash
# An id that names a test exactly selects just that test, whatever characters it has.
source "$(dirname "$0")/../../support/project.sh"

names=(fft fft/large fft::2d fft/ ./fft '[a,b]' a b '%%' 'any*' anything 'two words' -dash)
for name in "${names[@]}"; do echo "add_test([=[$name]=] /bin/true)"; done | lists src
build
pack build
for name in "${names[@]}"; do
  exits 0 ./gpu-tests --list "${name/#-/./-}"
  same "$(cat "$out")" "$name"
done
passes $((${#names[@]} - 1)) --deselect fft
exits 0 ./gpu-tests --skip-file <(echo 'any*')
ends_with "$((${#names[@]} - 1)) passed, 0 failed, 1 skipped"

printf '%s\n' 'add_test(fft /bin/true)' 'add_test(fft/large /bin/true)' | lists src
build
pack build
passes 2 fft/

for framework in gtest catch2-v2 catch2-v3 doctest; do
  scripted $framework tests/suite 'A.B pass' 'A.B/0 fail' 'A.B.C fail' 'A.B[1] fail'
  pack tests
  passes 1 suite::A.B
  same "$(ran)" A.B
done
