#!/usr/bin/env bash
# A real leak report fails a program whose cases all pass.
source "$(dirname "$0")/../../support/lib.sh"

mkdir tests
printf '#include <gtest/gtest.h>\nTEST(A, Leaks) { for (int i = 0; i < 9; ++i) EXPECT_TRUE(new int[9]); }\n' |
  g++ -x c++ - -fsanitize=address -o tests/suite -lgtest -lgtest_main
pack tests
exits 1 ./gpu-tests -v
same "$(outcomes)" 'A.Leaks=PASSED suite=FAILED'
prints LeakSanitizer

# Nor is it hidden by a case that fails as it should, after which doctest exits as a sanitizer does.
[[ -x $fixtures/doctest_features ]] || skip 'doctest was not found'
printf '%s\n' '#include <doctest/doctest.h>' 'TEST_CASE("leaks") { for (int i = 0; i < 9; ++i) CHECK(new int[9]); }' \
  'TEST_CASE("known" * doctest::expected_failures(1)) { CHECK(false); }' \
  'int main(int argc, char** argv) { return doctest::Context(argc, argv).run(); }' |
  g++ -x c++ - -x none -fsanitize=address -o tests/suite "$fixtures/libdoctest.a"
pack tests
exits 1 ./gpu-tests -v
same "$(outcomes)" 'known=PASSED leaks=PASSED suite=FAILED'
