#!/usr/bin/env bash
# Numeric properties and CTest's measurements become figures, pooled over the attempts that passed.
source "$(dirname "$0")/../../support/lib.sh"

mkdir src tests
cat >values.cpp <<'C'
#include <gtest/gtest.h>
TEST(V, Records) {
  RecordProperty("time_ms", 250);
  RecordProperty("copy", "12.5 GB/s");
  RecordProperty("size", 7);
  RecordProperty("commit", "3fa9c1d");
}
TEST(V, Fails) {
  RecordProperty("time_ms", 1);
  FAIL();
}
TEST(V, RecordsNothing) {}
C
# Its runs measure 1000, 1, 2, 3 and so on, and the first of them fails.
# shellcheck disable=SC2016 # The test's shell expands them.
script src/rounds 'echo >>"$TRACE"
count=$(($(wc -l <"$TRACE") - 1))
say() { echo "<CTestMeasurement type=\"numeric/double\" name=\"$1\">$2</CTestMeasurement>"; }
test $count != 0 || { say step_seconds 1000; exit 1; }
say step_seconds $count; say twice 4; say twice 6'
cat >src/CMakeLists.txt <<'C'
cmake_minimum_required(VERSION 3.20)
project(figures NONE)
enable_testing()
add_test(rounds ${CMAKE_SOURCE_DIR}/rounds)
C
exits 0 cmake -S src -B build
c++ values.cpp -o tests/values -lgtest_main -lgtest -pthread

figures() { report ".tests[] | select(.id == \"$1\").figures[] | $2"; }
pack tests
exits 1 ./gpu-tests --json report.json
same "$(figures values::V.Records '"\(.name)=\(.value)=\(.unit)=\(.better)=\(.samples)"')" \
  'time_ms=0.25=s=lower=1 copy=12500000000=B/s=higher=1 size=7==null=1'
same "$(report '.tests[] | has("figures")')" 'true false false'
jq '.tests[0].figures' report.json >figures.json
exits 0 /usr/bin/python3 -m jsonschema -i figures.json "$root/docs/schemas/figures.schema.json"

pack build
passes 1 --repeat 3 --retries 1 --json report.json
same "$(figures rounds '.name, .value, .samples')" 'step_seconds 2 3 twice 5 6'
same "$(figures rounds 'select(.unit == "s").deviation')" 1
