#!/usr/bin/env bash
# A bad command line exits 4 before any test has run.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test "touch '$PWD/ran'"
gtest tests/suite 'A.B pass'
pack tests
exits 4 ./gpu-tests --bogus
lacks 'did you mean'
exits 4 ./gpu-tests --timout=5
prints 'did you mean --timeout?'
for flags in '-j 0' '-j many' '--shard 0/2' '--shard 3/2' '--shard 2' '--timeout -1' '--timeout nan' \
  '--retries 1.5' '--repeat 0' '--shuffle=x' '--gtest_output=yaml' '--wrapper no-such-tool' --exec \
  '-m (' '--color=blue' '--json a --junit ./a' '--json tests' '--output-dir gpu-tests' '--json=' \
  '--junit a --exec a_test' '--info -- x' '--deselect suite::A.C' '--deselect b_test' '-k a -k b'; do
  read -ra words <<<"$flags"
  exits 4 ./gpu-tests "${words[@]}"
  prints 'hint: '
done
exits 4 ./gpu-tests -k 'a andd b'
prints 'did you mean and?'
exits 4 ./gpu-tests siute::A.B
prints 'did you mean suite::A.B?'
exits 4 ./gpu-tests A.B
prints 'did you mean suite::A.B?'
exits 4 ./gpu-tests -k 'a and'
prints 'column 6'
exits 4 ./gpu-tests a_test suite::A.Typo
prints suite::A.Typo
exits 4 ./gpu-tests a_test ''
exits 4 ./gpu-tests --junit tests/a_test/report.xml
exits 4 ./gpu-tests --junit tests
exits 4 ./gpu-tests --junit gpu-tests
exits 4 ./gpu-tests --junit -v
exits 4 ./gpu-tests --output-dir out --json out
exits 4 ./gpu-tests -R gemm
prints 'use -k'
exits 4 ./gpu-tests --tb=short
lacks 'did you mean'
exits 4 ./gpu-tests --list --junit report.xml
exits 4 ./gpu-tests --verify -k a
exits 0 ./gpu-tests --help
prints --junit
absent ran
