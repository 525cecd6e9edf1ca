#!/usr/bin/env bash
# Each framework's properties, files and lines reach the report, also for a case that crashes.
source "$(dirname "$0")/../../support/lib.sh"

mkdir tests
cat >gemm.cpp <<'END'
#include <gtest/gtest.h>
struct Gemm : testing::Test { static void SetUpTestSuite() { RecordProperty("precision", "half"); } };
TEST_F(Gemm, Fast) { RecordProperty("gflops", 987); }
TEST(Other, Crashes) { if (getenv("CRASH")) abort(); }
END
g++ gemm.cpp -o tests/gemm -lgtest_main -lgtest
fixture catch2-v3_features tests/catch2
fixture doctest_features tests/doctest
pack tests
about() { report "first(.tests[] | select($1)) | .file, .line, (.properties // [] | .[] | \"\(.name)=\(.value)\")"; }

exits 1 ./gpu-tests --json report.json
same "$(about '.name == "Gemm.Fast"')" 'gemm.cpp 3 precision=half gflops=987'
[[ $(about '.id == "catch2::fails in a section"') == *catch2_features.cpp\ [1-9]*\ tags=*needs* ]] || fail 'Catch2'
[[ $(about '.suite == "doctest" and .properties != null') == *doctest_features.cpp\ [1-9]*\ test_suite=* ]] || fail doctest
CRASH=1 exits 1 ./gpu-tests gemm --json report.json
same "$(about '.name == "Other.Crashes"')" 'gemm.cpp 4'
