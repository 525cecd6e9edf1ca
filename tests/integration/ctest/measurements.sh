#!/usr/bin/env bash
# CTest's measurements and attached files reach the report, from passing tests too.
source "$(dirname "$0")/../../support/project.sh"

# shellcheck disable=SC2016 # The test's shell expands it.
script src/measure 'echo image >out.png; echo log >run.log; echo dump >dump.txt
echo "<CTestMeasurement type=\"numeric/double\" name=\"a&amp;b\">28.3</CTestMeasurement>"
echo "<DartMeasurement type=\"text/string\" name=\"order\">x &lt; y</DartMeasurement>"
echo "<CTestMeasurementFile type=\"image/png\" name=\"TestImage\">$PWD/out.png</CTestMeasurementFile>"
echo "<CTestDetails>slow</CTestDetails> <CTestLabel>fp16</CTestLabel>"'
echo golden >src/golden.png
cat >src/suite.cpp <<'END'
#include <gtest/gtest.h>
#include <fstream>
void report(std::string name) {
  std::ofstream(name) << name;
  std::cout << "<DartMeasurementFile name='file' type='file'>" << name << "</DartMeasurementFile>";
}
TEST(A, One) { report("one"); }
TEST(A, Two) { report("two"); }
END
g++ src/suite.cpp -lgtest -lgtest_main -pthread -o src/suite
lists src <<'END'
add_test(NAME passes COMMAND ${PROJECT_SOURCE_DIR}/measure)
add_test(NAME fails COMMAND false)
set_tests_properties(passes PROPERTIES MEASUREMENT size=1=2 ATTACHED_FILES "run.log;${PROJECT_SOURCE_DIR}/golden.png;missing"
  ATTACHED_FILES_ON_FAIL dump.txt)
set_tests_properties(fails PROPERTIES ATTACHED_FILES_ON_FAIL ${PROJECT_SOURCE_DIR}/golden.png)
include(GoogleTest)
add_executable(suite IMPORTED)
set_property(TARGET suite PROPERTY IMPORTED_LOCATION ${PROJECT_SOURCE_DIR}/suite)
gtest_discover_tests(suite DISCOVERY_MODE PRE_TEST PROPERTIES MEASUREMENT each)
END
build
pack build
lacks 'not honoured'
hide_project

exits 0 ./gpu-tests passes --output-dir passed --json passed.json
mentions warning missing passes 'no such file'
same "$(cat passed/files/passes/* | xargs)" 'golden image log'
exits 1 ./gpu-tests fails --output-dir failed
same "$(cat failed/files/fails/*)" golden
passes 2 -k A. --output-dir alone --json alone.json
passes 2 -k A. --batch --output-dir batch --json batch.json

properties() { query '.tests[].properties[] | "\(.name)=\(.value);"' "$1"; }
same "$(properties passed.json)" 'a&b=28.3; order=x < y; TestImage=out.png; Details=slow; Label=fp16; size=1=2;'
same "$(query '.tests[].files[]' passed.json)" "$(echo passed/files/passes/{out.png,run.log,golden.png})"
for run in alone batch; do
  same "$(properties $run.json)" 'file=one; each=1; file=two; each=1;'
  same "$(query '.tests[] | .id, (.files[] | split("/")[-1])' $run.json)" 'A.One one A.Two two'
done
