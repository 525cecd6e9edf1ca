#!/usr/bin/env bash
# A child's crash or hang is shown, after the top process's. A death test's child is not shown.
source "$(dirname "$0")/../../support/stacks.sh"

threaded tests/worker 'void in_worker(int hangs) { if (!hangs) abort(); fputs("ready\n", stderr); pause(); }
  int main(int count, char** words) { in_worker(count > 1); }'
script tests/script_test './worker; true'
script tests/hanging_test './worker hang; true'
script tests/removed_test 'cp worker brief; ./brief || true; rm brief; false'
threaded tests/many_test 'void intended(void) { abort(); } void real(void) { abort(); }
  int main(void) { for (int i = 0; i < 30; ++i) fork() ? wait(0) : (intended(), 0); real(); }'
cat >dies.cpp <<'END'
#include <gtest/gtest.h>
void intended() { abort(); }
TEST(A, Dies) { EXPECT_EXIT(intended(), testing::KilledBySignal(SIGABRT), "^$"); }
TEST(A, Fails) { FAIL(); }
END
g++ -o tests/dies_test dies.cpp -lgtest_main -lgtest
ulimit -c 0
pack tests

exits 1 ./gpu-tests script_test removed_test many_test --json report.json
stacks_of script_test
mentions Process worker 'test started' SIGABRT
prints ' in_worker at '
stacks_of removed_test
prints ' in_worker at '
stacks_of many_test
same "$(grep -oE ' (real|intended) at' "$out" | cut -d ' ' -f 2 | xargs)" 'real intended intended intended intended'

for style in fast threadsafe; do
  exits 1 ./gpu-tests dies_test --json report.json -- "--gtest_death_test_style=$style"
  same "$(report '.tests[].outcome')" 'passed failed'
  has_no_stacks dies_test::A.Fails
done

hangs ./gpu-tests hanging_test
stacks_of hanging_test
same "$(grep -c '^Process .* ran out of time' "$out")" 2
prints ' in_worker at '
