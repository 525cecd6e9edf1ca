#!/usr/bin/env bash
# --fail-slower compares only like hardware, names what it cannot judge, and fails if it compared nothing.
source "$(dirname "$0")/../../support/gpu.sh"

cat >values.cpp <<'C'
#include <gtest/gtest.h>
TEST(V, Timed) {
  RecordProperty(getenv("NAME") ?: "time_ms", getenv("COST"));
  RecordProperty("size", getenv("COST"));
}
C
mkdir tests
c++ values.cpp -o tests/values -lgtest_main -lgtest -pthread
settings '[[suite]]' 'match = "*"' 'gpus = 1'
pack tests
# run REPORT COST GPUS [FLAG...]
run() {
  nvidia "$3"
  COST=$2 exits 0 ./gpu-tests --host-name "$1" --json "$1.json" "${@:4}"
  unset LD_LIBRARY_PATH
}
judge() { exits "$1" kpack merge --fail-slower 10% --json report.json --baseline "${@:2}"; }
run old 100 80
run same 110 80
run slow 130 '80 80' --each-gpu
run other 500 90
NAME=new_ms run renamed 100 80

judge 0 old.json same.json
mentions 'measured only once'
judge 1 old.json same.json slow.json
mentions values::V.Timed time_ms 'slow [GPU 1]' sm_80 '130 ms, from 100 ms' '30.0% slower'
same "$(report '.figures.slower[] | .name, .where')" 'time_ms slow [GPU 0] time_ms slow [GPU 1]'

# A merged report that failed keeps its figures, as an input and as a baseline.
mv report.json merged.json
judge 1 old.json merged.json
judge 0 merged.json slow.json
exits 0 kpack merge slow.json --baseline old.json
mentions time_ms '30.0% slower'

judge 0 old.json same.json other.json
same "$(report '.figures.unmatched[].where')" other
mentions time_ms 'on other' sm_90
judge 1 old.json other.json
mentions 'could compare nothing' sm_90 sm_80
judge 1 old.json renamed.json
same "$(report '.figures | .unmatched[].name, .vanished[].name')" 'new_ms time_ms'
judge 1 "$root/tests/compatibility/1/report.json" same.json
mentions 'could compare nothing' 'the baseline has no times'
jq 'del(.tests[].figures)' same.json >none.json
judge 1 old.json none.json
ends_with '1 run, speed not judged: 1 passed, 0 failed, 0 skipped'

jq '.tests[0].figures[1].deviation = -1' same.json >bad.json
judge 1 old.json bad.json
mentions bad.json deviation 'figure 2 of values::V.Timed'
judge 4 bad.json same.json
mentions bad.json deviation 'figure 2 of values::V.Timed'

exits 4 kpack merge same.json --fail-slower 10%
prints --baseline
exits 4 kpack run gpu-tests --hosts unused --ssh false --fail-slower 10%
prints --baseline
for bad in '' 10 % -5% 1.2.3% 10%% nan%; do
  exits 4 kpack merge same.json --baseline old.json --fail-slower "$bad"
  mentions --fail-slower percentage
done
