#!/usr/bin/env bash
# A GoogleTest program can go wrong outside its cases in many ways, and none of them counts as a pass.
source "$(dirname "$0")/../../support/lib.sh"

# gives CODE OUTCOMES LINE...
gives() {
  gtest tests/suite "${@:3}"
  pack tests
  exits "$1" ./gpu-tests -v --json report.json
  same "$(outcomes)" "$2"
}
gives 1 suite=FAILED
prints 'no tests'
gives 1 suite=EXITED '@main exit0' 'A.B pass'
gives 1 'A.B=PASSED suite=FAILED' '@exit exit23' 'A.B pass'
gives 1 'A.B=PASSED suite=CRASHED' '@exit crash' 'A.B pass'
gives 1 'A.B=PASSED suite=FAILED' '@global-tear-down fail' 'A.B pass'
gives 1 'A.B=FAILED' '@global-set-up fail' 'A.B pass'
prints 'never began'
gives 1 'A.B=NOT RUN A.C=NOT RUN suite=CRASHED' '@global-set-up crash' 'A.B pass' 'A.C pass'
prints 'likewise: A.C'
gives 1 'A.B=PASSED A.C=FAILED A.D=PASSED suite=CRASHED' '@global-tear-down crash' 'A.B pass' 'A.C fail' 'A.D pass'
prints 'after its tests had finished'
gives 1 'A.B=PASSED C.D=NOT RUN E.F=PASSED suite=CRASHED' '@set-up:C crash' 'A.B pass' 'C.D pass' 'E.F pass'
mentions SIGSEGV 'set-up' 'of C'
gives 1 'A.B=FAILED C.D=PASSED' '@set-up:A fail' 'A.B pass' 'C.D pass'
gives 1 'A.B=PASSED C.D=FAILED suite=FAILED' '@tear-down:A fail' 'A.B pass' 'C.D fail'
gives 1 'A.B=PASSED A.C=CRASHED' '@main silence' 'A.B poison' 'A.C crash-if-poisoned'
# The first round has left a report by the time of the exit.
GTEST_REPEAT=2 gives 1 'A.B=EXITED' 'A.B exit0-if-poisoned poison'
# GoogleTest's own report calls these completed.
gives 5 'A.B=SKIPPED' '@global-set-up skip' 'A.B fail'
same "$(result suite::A.B)" 'skipped: skipped on purpose'
gives 5 'A.B=SKIPPED A.C=SKIPPED' '@global-set-up exit77' 'A.B pass' 'A.C pass'
gives 5 suite=SKIPPED '@main exit77' 'A.B pass'

# A later crash does not hide a failed set-up or tear-down.
gives 1 'B.X=FAILED C.D=CRASHED suite=FAILED' '@set-up:B fail' 'B.X pass' 'C.D crash'
gives 1 'B.X=PASSED C.D=CRASHED suite=FAILED' '@tear-down:B fail' 'B.X pass' 'C.D crash'
# The report has only the last round, and this console has no markers.
GTEST_REPEAT=2 gives 1 'A.B=FAILED' '@main replace-printer' 'A.B fail-unless-poisoned poison'
