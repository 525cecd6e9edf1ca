# shellcheck shell=bash
# Sourced, in place of lib.sh, by the tests of CMake projects.
# shellcheck source=tests/support/gpu.sh
source "$(dirname "${BASH_SOURCE[0]}")/gpu.sh"

# lists FOLDER: writes its CMakeLists.txt from standard input, after the lines that start a project.
lists() {
  mkdir -p "$1"
  { printf '%s\n' 'cmake_minimum_required(VERSION 3.25)' "project(demo VERSION 1.2.3 LANGUAGES ${2:-NONE})" 'enable_testing()' && cat; } >"$1/CMakeLists.txt"
}

# build [CMAKE-OPTION...]: src into build.
# shellcheck disable=SC2120
build() {
  exits 0 cmake -S src -B build -G "${GENERATOR:-Ninja}" "$@"
  exits 0 cmake --build build
}

# What ctest makes of the build tree, as `outcomes` would give it. A test that is not run for a
# failed fixture counts as failed, and one that is disabled as skipped.
# shellcheck disable=SC2120
ctest_outcomes() {
  { ctest --test-dir build "$@" 2>&1 || true; } | sed -nE 's/^ *[0-9]+\/[0-9]+ Test +#[0-9]+: ([^ ]+) \.*[ *]*([A-Za-z ()]*[A-Za-z)]).*/\1=\2/p' |
    sed -E 's/=Passed/=PASSED/; s/=(Skipped|Not Run \(Disabled\))/=SKIPPED/; s/=(Failed|Not Run|Timeout|Exception).*/=FAILED/' | LC_ALL=C sort | xargs
}

# Ours, with every kind of failure as FAILED.
plain_outcomes() { outcomes | sed -E 's/=(CRASHED|TIMED OUT|NOT STARTED)/=FAILED/g'; }

hide_project() { mv src src.gone && mv build build.gone; }
