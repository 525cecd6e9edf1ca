#!/usr/bin/env bash
# GoogleTest programs run case by case, and benchmarks, namesakes and excluded suites are as for meson test.
source "$(dirname "$0")/../../support/meson.sh"

gtest src/cases 'A.Passes' 'A.Fails fail' 'B.Passes'
meson_build src <<'END'
cases = find_program('cases')
yes = find_program('true')
test('all', cases, protocol: 'gtest')
test('some', cases, protocol: 'gtest', args: '--gtest_filter=B.*')
test('inverted', cases, protocol: 'gtest', should_fail: true)
test('twin', yes, suite: 'one')
test('twin', find_program('false'), suite: 'two')
test('flaky', find_program('false'), suite: 'unstable')
test('patient', find_program('sleep'), args: '2', timeout: 0)
benchmark('speed', yes)
add_test_setup('usual', is_default: true, exclude_suites: 'unstable')
END
set_up
pack build
mentions 'default test setup' flaky
mentions '1 benchmark' '-m benchmark'
run_away 1
same "$(results)" 'all::A.Fails=failed all::A.Passes=passed all::B.Passes=passed inverted=skipped patient=passed some::B.Passes=passed twin (2)=failed twin=passed'
passes 1 patient --timeout 1

pack build -m benchmark
run_away 0 -m benchmark
same "$(results)" speed=passed
