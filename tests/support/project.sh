# shellcheck shell=bash
# Sourced, in place of lib.sh, by the tests of CMake projects.
# shellcheck source=tests/support/gpu.sh
source "$(dirname "${BASH_SOURCE[0]}")/gpu.sh"

# lists FOLDER [LANGUAGE]: writes FOLDER/CMakeLists.txt, with the usual opening lines and then standard input.
lists() {
  mkdir -p "$1"
  { printf '%s\n' 'cmake_minimum_required(VERSION 3.25)' "project(demo VERSION 1.2.3 LANGUAGES ${2:-NONE})" 'enable_testing()' && cat; } >"$1/CMakeLists.txt"
}

# build [CMAKE-OPTION...]: configures and builds ./src in ./build.
# shellcheck disable=SC2120
build() {
  exits 0 cmake -S src -B build -G "${GENERATOR:-Ninja}" "$@"
  exits 0 cmake --build build
}

# Runs ctest on ./build, and prints its results in the form of `outcomes`. A test that is not run
# because its fixture failed counts as failed, and a disabled test counts as skipped.
# ctest exits with 8 when a test fails. Any other error, or an empty list of results, fails this test.
# shellcheck disable=SC2120
ctest_outcomes() {
  { ctest --test-dir build "$@" 2>&1 || (($? == 8)); } | sed -nE 's/^ *[0-9]+\/[0-9]+ Test +#[0-9]+: ([^ ]+) \.*[ *]*([A-Za-z ()]*[A-Za-z)]).*/\1=\2/p' |
    sed -E 's/=Passed/=PASSED/; s/=(Skipped|Not Run \(Disabled\))/=SKIPPED/; s/=(Failed|Not Run|Timeout|Exception).*/=FAILED/' | grep . | LC_ALL=C sort | xargs
}

# Like `outcomes`, but with every kind of failure as FAILED, for comparison with ctest_outcomes.
plain_outcomes() { outcomes | sed -E 's/=(CRASHED|TIMED OUT|NOT STARTED)/=FAILED/g'; }

# Moves both trees away, so that a bundle cannot use them.
hide_project() {
  mv src src.gone
  mv build build.gone
}
