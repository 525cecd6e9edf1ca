#!/usr/bin/env bash
# The JUnit of a run and of a merge is valid by Jenkins's schema, and junitparser finds all that it holds.
source "$(dirname "$0")/../../support/gpu.sh"
source "$root/scripts/lib/pythons.sh"

schema=$pythons/junit/junit-10.xsd
[[ -s $schema ]] || skip "junitparser and Jenkins's schema have not been installed"
parse() { "$pythons/junit/bin/python" "$root/tests/support/lab/read_junit.py" "$1" >report.json; }

cat >values.cpp <<'C'
#include <gtest/gtest.h>
TEST(V, Records) { RecordProperty("gflops", "9 <&\"]]>\nsecond line"); }
C
mkdir tests
c++ values.cpp -o tests/values -lgtest_main -lgtest -pthread
gtest tests/suite 'A.Skips skip' 'A.Nasty nasty fail'
gtest tests/crashes 'B.Crashes crash'
gtest tests/flaky 'C.Flaky crash-once'
script tests/writes_test 'echo pixels >"a&b.png"; printf "no newline"; false'
settings '[[suite]]' 'match = "values"' 'gpus = 1'
pack tests
nvidia 90
exits 1 ./gpu-tests --retries 1 --junit run.xml --json run.json --output-dir out
exits 1 kpack merge run.json --junit merged.xml

for file in run.xml merged.xml; do
  exits 0 xmllint --noout --schema "$schema" $file
  parse $file
  same "$(report '.cases | ."V.Records", ."A.Skips", ."A.Nasty", ."C.Flaky" | "[\(.results | join(","))]"')" \
    '[] [Skipped] [Failure,RerunFailure] [FlakyFailure]'
  same "$(report '.properties[] | select(.[0] | test("^V.Records/(file|line|gflops)")) | .[1] | tojson')" \
    '"values.cpp" "2" "9 <&\"]]>\nsecond line"'
  same "$(report '.properties[] | select(.[0] == "V.Records/gpu") | .[1] | contains("sm_90")')" true
  same "$(report '.cases."A.Nasty".output | contains("\\x1b[31m \\x00 \\xff\\xfe ]]> <a")')" true
  same "$(report '.cases | ."B.Crashes".text, ."B.Crashes".traces[0], ."C.Flaky".traces[0] | contains("raise")')" 'true true true'
  same "$(report '.cases.writes_test.output | test("^no newline\n\\[\\[ATTACHMENT\\|out/.*a&b.png\\]\\]\n")')" true
done

# Tests that never ran, and a host that is missing, are errors.
exits 1 ./gpu-tests -x --junit run.xml --json stopped.json
exits 1 kpack merge run.json stopped.json missing.json --junit merged.xml
for file in run.xml merged.xml; do
  exits 0 xmllint --noout --schema "$schema" $file
  parse $file
  same "$(report 'any(.cases[].results[]; . == "Error")')" true
done

# GoogleTest's form has the source and the properties in the case. The schema refuses that form,
# which shows that the check above can fail.
passes 1 values --gtest_output=xml:report.xml
same "$(xpath 'concat(//testcase/@file, ":", //testcase/@line)')" values.cpp:2
parse report.xml
same "$(report '.cases."V.Records".properties[] | .[0]')" 'gpu gflops'
exits 3 xmllint --noout --schema "$schema" report.xml
