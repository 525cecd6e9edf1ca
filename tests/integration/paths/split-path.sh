#!/usr/bin/env bash
# A path works, or is missed loudly, even if the compiler has cut it into pieces.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts glibc-2.17
opens() {
  install -D /dev/null "$2/input"
  g++ -O2 -x c++ - -o "tests/$1" <<END
#include <fstream>
#include <string>
int main() { return std::ifstream(std::string("$2") + "/input") ? 0 : 77; }
END
}
opens a_test "$PWD/tests"
opens b_test "$PWD/far/away"
exits 1 grep -F "$PWD/tests" tests/a_test
pack tests
exits 1 on_host glibc-2.17 ./gpu-tests -v
same "$(outcomes)" 'a_test=PASSED b_test=FAILED'
mentions b_test far/away/input 'left out'
