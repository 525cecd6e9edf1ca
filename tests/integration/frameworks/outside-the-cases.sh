#!/usr/bin/env bash
# With Catch2 and doctest too, a fault outside the cases never counts as a pass.
source "$(dirname "$0")/../../support/lib.sh"

# gives CODE OUTCOMES LINE...
gives() {
  scripted "$framework" tests/suite "${@:3}"
  pack tests
  exits "$1" ./gpu-tests -v
  same "$(outcomes)" "$2"
}
for framework in catch2-v2 catch2-v3 doctest; do
  echo "$framework"
  gives 1 suite=FAILED
  prints 'no tests'
  gives 1 suite=EXITED '@main exit0' 'A.B pass'
  gives 5 suite=SKIPPED '@main exit77' 'A.B pass'
  gives 1 'A.B=PASSED suite=FAILED' '@exit exit23-if-poisoned' 'A.B poison'
  gives 1 'A.B=PASSED suite=CRASHED' '@exit crash-if-poisoned' 'A.B poison'
  # A main() that keeps its arguments makes a plain program, even where -j would share it out.
  gives 1 suite=FAILED @no-arguments 'A.B fail'
  gives 0 suite=PASSED @no-arguments 'A.B pass'
  passes 1 -j2
  exits 1 ./gpu-tests -k A.B
  prints 'to list'
  # So does a main() that chooses its own reporter, which in doctest only adds to kpack's.
  [[ $framework != doctest ]] || continue
  gives 1 suite=FAILED @own-reporter 'A.B fail'
  prints 'failed on purpose'
  gives 0 suite=PASSED @own-reporter 'A.B pass'
done
framework=catch2-v3 gives 5 'A.B=SKIPPED' 'A.B skip'
