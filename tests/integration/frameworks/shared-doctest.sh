#!/usr/bin/env bash
# A framework is recognised when it is linked as a shared library.
source "$(dirname "$0")/../../support/lib.sh"

[[ -x $fixtures/doctest_scripted ]] || skip 'doctest is not installed'
mkdir tests lib
printf '#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>\n' |
  g++ -DDOCTEST_CONFIG_IMPLEMENTATION_IN_DLL -x c++ - -shared -fPIC -o lib/libdoctest.so
printf '#include <doctest/doctest.h>\nTEST_CASE("a") {}\nTEST_CASE("b") {}\n' |
  g++ -x c++ - -s -o tests/suite -Llib -ldoctest -Wl,-rpath,"$PWD/lib"
pack tests
passes 2
