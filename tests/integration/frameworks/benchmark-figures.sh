#!/usr/bin/env bash
# Google Benchmark's repetitions become figures in seconds, also in a test that CTest judges.
source "$(dirname "$0")/../../support/project.sh"

# figure CASE NAME: prints the unit, the value and the deviation in thousandths, the samples and the direction.
figure() {
  report ".tests[] | select(.id | contains(\"$1\")) | .figures[] | select(.name == \"$2\") |
    .unit, (.value, .deviation | . * 1e5 | round / 100), .samples, .better"
}

for version in old-google-benchmark google-benchmark; do
  fixture "${version}_features" tests/suite
  pack tests
  passes 9 --json report.json
  same "$(figure spread real_time)" 's 3 3.54 5 lower'
  same "$(figure summed real_time)" 's 3 3.54 5 lower'
  same "$(figure counters bytes_per_second)" 'B/s 500000000 0 5 higher'
  same "$(figure twin 'real_time (2)')" 's 1 0 5 lower'
  same "$(report '.tests[] | select(.name | startswith("counters")) | .figures[].name')" \
    'real_time cpu_time bytes_per_second items_per_second name'
  passes 1 -k spread --json report.json -- --benchmark_repetitions=3
  same "$(figure spread real_time)" 's 2 1 3 lower'
done

lists src <<'END'
add_test(NAME speed COMMAND ${PROJECT_SOURCE_DIR}/suite)
add_test(NAME inverted COMMAND ${PROJECT_SOURCE_DIR}/suite --no-such-flag)
set_tests_properties(inverted PROPERTIES WILL_FAIL ON)
add_test(NAME other COMMAND true)
END
cp tests/suite src/
build
pack build
passes 2 -m benchmark --json report.json
same "$(figure speed 'real_time [spread/iterations:1/manual_time]')" 's 1 0 1 lower'
passes 3 -m plain
