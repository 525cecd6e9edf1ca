#!/usr/bin/env bash
# A path works even if the compiler has cut it into pieces.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts glibc-2.17
install -D /dev/null tests/input
g++ -O2 -x c++ - -o tests/a_test <<END
#include <fstream>
#include <string>
int main() { return !std::ifstream(std::string("$PWD/tests") + "/input"); }
END
exits 1 grep -F "$PWD/tests" tests/a_test
pack tests
exits 0 on_host glibc-2.17 ./gpu-tests
