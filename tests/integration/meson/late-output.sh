#!/usr/bin/env bash
# What a test's child prints after the test has exited counts, as it does for Meson and for ctest.
source "$(dirname "$0")/../../support/meson.sh"

script src/late 'echo ok 1; (sleep 0.3; echo "not ok 2") &'
script src/quiet 'echo ok 1; sleep 100 >/dev/null 2>&1 &'
script src/endless 'echo ok 1; sleep 100 &'
meson_build src <<'END'
foreach name : ['late', 'quiet']
  test(name, find_program(name), protocol: 'tap')
endforeach
test('endless', find_program('endless'), protocol: 'tap', timeout: 1)
END
set_up
exits 1 meson test -C build late
pack build
exits 1 ./gpu-tests --json report.json
same "$(report '.tests[] | "\(.id)=\(.outcome)"' | tr ' ' '\n' | sort | xargs)" 'endless=timed_out late=failed quiet=passed'

write other/CMakeLists.txt 'cmake_minimum_required(VERSION 3.20)' 'project(other NONE)' 'enable_testing()' \
  'add_test(late ../late)' 'set_tests_properties(late PROPERTIES FAIL_REGULAR_EXPRESSION "not ok")'
cp src/late other
exits 0 cmake -S other -B other/build
exits 8 ctest --test-dir other/build
pack other/build
exits 1 ./gpu-tests
prints 'a sign of failure'
