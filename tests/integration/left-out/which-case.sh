#!/usr/bin/env bash
# Of the cases in one process, only the one that had the miss fails. A list with a miss is not believed.
source "$(dirname "$0")/../../support/lib.sh"

mkdir tests
printf 'TOKEN=1\n' >tests/.env
g++ -x c++ - -o tests/suite -lgtest_main -lgtest <<'END'
#include <gtest/gtest.h>
#include <fstream>
static const bool early = getenv("EARLY") && std::ifstream(".env");
TEST(A, Before) {}
TEST(A, Reads) { if (!std::ifstream(".env")) GTEST_SKIP(); }
TEST(A, After) {}
END
script tests/other_test 'sleep 0.3'
pack tests
exits 1 ./gpu-tests -v -j 2
same "$(outcomes)" 'A.After=PASSED A.Before=PASSED A.Reads=FAILED other_test=PASSED'
mentions 'suite::A.Reads opened .env' credential
EARLY=1 exits 1 ./gpu-tests -v suite
same "$(outcomes)" 'A.After=FAILED A.Before=FAILED A.Reads=FAILED'
EARLY=1 exits 1 ./gpu-tests -k Before
mentions 'list its tests' '.env' 'left out'
