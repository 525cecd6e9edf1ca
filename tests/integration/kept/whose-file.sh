#!/usr/bin/env bash
# A file is filed under a test only if no other test can have written it.
source "$(dirname "$0")/../../support/lib.sh"

mkdir tests
cat >suite.cpp <<'END'
#include <gtest/gtest.h>
#include <fstream>
// Waits until the runner has had several chances to see which case is running.
void linger() { sleep(1); }
TEST(A, Slow) { linger(); std::ofstream{"slow"}; linger(); }
TEST(A, Quick) { std::ofstream{"quick"}; }
TEST(A, Fails) { linger(); std::ofstream{"fails"}; FAIL(); }
END
g++ suite.cpp -lgtest -lgtest_main -pthread -o tests/suite
script tests/left_test 'touch left; until test -f right; do sleep 0.01; done; echo 1 >both; exit 1'
script tests/right_test 'touch right; until test -f both; do sleep 0.01; done'
pack tests

exits 1 ./gpu-tests suite --output-dir shared --json shared.json
test -f shared/files/suite.A.Slow/slow
same "$(find shared/files -name quick | wc -l)" 1
absent shared/files/suite.A.Slow/quick

exits 1 ./gpu-tests suite::A.Fails --output-dir alone --json alone.json
same "$(find alone/files -type f)" alone/files/suite.A.Fails/fails

exits 1 ./gpu-tests -j2 left_test right_test --output-dir parallel --json parallel.json
same "$(cat parallel/files/other-files/both*)" 1
absent parallel/files/right_test/both

same "$(query '.tests[] | .id, .files[]' alone.json)" 'suite::A.Fails alone/files/suite.A.Fails/fails'
same "$(query '.tests[] | select(.id == "suite::A.Slow").files[]' shared.json)" shared/files/suite.A.Slow/slow
same "$(query '.tests[] | select(.id == "suite::A.Fails").files[]' shared.json)" shared/files/suite.A.Fails/fails
same "$(query '[.tests[].files[]? | select(contains("both"))] | length' parallel.json)" 0
same "$(query .kept.folder alone.json)" alone/files
