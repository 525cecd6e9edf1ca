#!/usr/bin/env bash
# A crash or a hang is laid to its own case, whatever earlier cases did to the streams, and is never a pass.
source "$(dirname "$0")/../../support/lib.sh"

for framework in gtest old-gtest catch2-v2 catch2-v3 doctest; do
  for act in mute close-stdout close-all reuse-descriptors fork-and-return; do
    echo "$framework $act"
    scripted $framework tests/suite "A.First $act" 'A.Second pass' 'A.Exits exit0' 'A.Last pass'
    pack tests
    exits 1 ./gpu-tests -v
    same "$(outcomes)" 'A.Exits=EXITED A.First=PASSED A.Last=PASSED A.Second=PASSED'
  done
done

hang_in_silence() {
  exits 1 ./gpu-tests -v --timeout "$timeout" "${@:2}"
  timed_out_only A.Hangs suite || too_slow
  [[ $(ran) == *A.Hangs* ]] || too_slow
}
gtest tests/suite '@main silence' 'A.Locks poison' 'A.Fails fail' 'A.Hangs hang' 'A.Last pass'
pack tests
with_growing_timeout hang_in_silence directly
same "$(outcomes)" 'A.Fails=FAILED A.Hangs=TIMED OUT A.Last=PASSED A.Locks=PASSED'
with_growing_timeout hang_in_silence wrapped --wrapper env
same "$(outcomes)" 'A.Fails=FAILED A.Hangs=TIMED OUT A.Last=PASSED A.Locks=PASSED'

# A wrapper that may start the program elsewhere rules out the events, so no case is blamed.
# shellcheck disable=SC2016 # The wrapper's shell expands it.
script bin/mpirun 'exec "$@"'
with_growing_timeout hang_in_silence remotely --wrapper "$PWD/bin/mpirun"
same "$(outcomes)" 'A.Fails=NOT RUN A.Hangs=NOT RUN A.Last=NOT RUN A.Locks=NOT RUN suite=TIMED OUT'

# GoogleTest cannot stream the events of a second RUN_ALL_TESTS.
printf '%s\n' '#include <gtest/gtest.h>' 'TEST(A, B) {}' \
  'int main(int argc, char** argv) { testing::InitGoogleTest(&argc, argv); return RUN_ALL_TESTS() | RUN_ALL_TESTS(); }' |
  g++ -x c++ - -o tests/suite -lgtest
pack tests
passes 1
