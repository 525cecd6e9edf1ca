#!/usr/bin/env bash
# A test that passes on a retry is marked as flaky in every report. A skip on a retry does not cancel the failure.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'A.Flaky say fail-once' 'A.Crashy crash-once' 'A.Steady pass'
script tests/plain_test 'mkdir once && exit 1; true'
pack tests
exits 1 ./gpu-tests
exits 0 ./gpu-tests -v --retries 2 --junit report.xml --json report.json
ends_with '4 passed, 0 failed, 0 skipped'
same "$(outcomes)" 'A.Crashy=FLAKY A.Flaky=FLAKY A.Steady=PASSED plain_test=FLAKY'
prints 'said by A.Flaky'
same "$(report '.tests[] | select(.name == "A.Crashy") | .flaky, .attempts[].outcome')" 'true crashed passed'
same "$(xpath 'concat(count(//flakyFailure), count(//failure))')" 30

gtest tests/suite 'A.Broken fail'
script tests/plain_test 'mkdir once && exit 1; exit 77'
pack tests
exits 1 ./gpu-tests --retries 2 --junit report.xml --json report.json
ends_with '0 passed, 2 failed, 0 skipped'
same "$(report '.tests[].attempts[].outcome')" 'failed skipped skipped failed failed failed'
same "$(xpath 'concat(count(//rerunFailure), count(//failure))')" 22

# A flaky case does not hide what the exit code says of the cases before it.
rm -r tests
for framework in gtest catch2-v3 doctest; do
  for act in fail-once crash-once; do
    scripted $framework tests/suite 'A.Leaks poison' "A.Flaky $act" '@exit exit23-if-poisoned'
    pack tests
    exits 1 ./gpu-tests -v --retries 1
    same "$(outcomes)" 'A.Flaky=FLAKY A.Leaks=PASSED suite=FAILED'
  done
done

# That holds for the exit code 1 too, which a failure also gives.
printf '%s\n' '#include <gmock/gmock.h>' '#include <sys/stat.h>' 'struct M { MOCK_METHOD(void, f, ()); };' \
  'TEST(A, Leaks) { EXPECT_CALL(*new M, f()).Times(0); }' 'TEST(A, Flaky) { EXPECT_NE(mkdir("seen", 0700), 0); }' |
  g++ -x c++ - -o tests/suite -lgmock -lgtest -lgtest_main
pack tests
exits 1 ./gpu-tests -v --retries 1
same "$(outcomes)" 'A.Flaky=FLAKY A.Leaks=PASSED suite=FAILED'

# Once a case has failed for good, the others need not run again.
gtest tests/suite 'A.Passes pass' 'A.Broken fail'
pack tests
rm "$TRACE"
exits 1 ./gpu-tests -v --retries 1
same "$(outcomes), $(ran)" 'A.Broken=FAILED A.Passes=PASSED, A.Passes A.Broken A.Broken'
