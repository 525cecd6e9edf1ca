#!/usr/bin/env bash
# Each benchmark of Google Benchmark is a case, which any name selects, and which gets its own faults.
source "$(dirname "$0")/../../support/lib.sh"

tail=iterations:1/manual_time
not_passed() { report '[.tests[] | select(.outcome != "passed") | "\(.name)=\(.outcome)"] | join(" ")'; }

hangs() {
  MISHAP=hang exits 1 ./gpu-tests --timeout "$timeout" --json report.json
  [[ $(not_passed) == "mishap/$tail=timed_out" ]] || too_slow
}

for version in old-google-benchmark google-benchmark; do
  fixture "${version}_features" tests/suite
  pack tests
  same "$(inspect '.suites[].framework')" google-benchmark
  for flag in -j1 --isolate --shuffle; do passes 9 $flag; done
  exits 0 ./gpu-tests --list
  lacks 'Using device'
  lacks ready
  passes 1 "suite::odd<a, b>[1]{2}(x|y)*+?.^\$\\\"/$tail"
  passes 2 -- --benchmark_filter=linear
  passes 1 -k 'linear/2' -- --benchmark_filter=linear
  BENCHMARK_FILTER=linear passes 2
  passes 1 -k spread -- --benchmark_out="$PWD/own.json" --benchmark_repetitions=2
  same "$(query '[.benchmarks[] | select(.run_type == "iteration")] | length' own.json)" 2

  # The program exits with 0 after an error, and even the last repetition's error counts.
  for mishap in error=failed late-error=failed crash=crashed exit=exited; do
    for flags in -j1 --shuffle '-- --benchmark_report_aggregates_only'; do
      # shellcheck disable=SC2086
      MISHAP=${mishap%=*} exits 1 ./gpu-tests --json report.json $flags
      ends_with '8 passed, 1 failed, 0 skipped'
      same "$(not_passed)" "mishap/$tail=${mishap#*=}"
    done
  done
  exits 1 ./gpu-tests -- --help
  exits 1 ./gpu-tests -- --benchmark_list_tests
  exits 1 ./gpu-tests -- --no-such-flag

  # A main() that runs no benchmark, or that chooses them in several calls, is one test.
  for flag in -j1 --isolate; do
    MAIN=idle passes 1 $flag
    MAIN=twice passes 1 $flag
    MAIN=twice MISHAP=error exits 1 ./gpu-tests $flag
    prints 'no memory'
  done
done
with_growing_timeout hangs
MISHAP=skip exits 0 ./gpu-tests --json report.json
same "$(result "suite::mishap/$tail")" 'skipped: no device'
