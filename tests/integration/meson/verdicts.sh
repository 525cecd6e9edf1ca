#!/usr/bin/env bash
# Exit codes, should_fail and TAP give the verdicts that each version of Meson gives.
source "$(dirname "$0")/../../support/meson.sh"

meson_build src <<'END'
sh = find_program('sh')
foreach name, code : {
  'zero': 'exit 0', 'one': 'exit 1', 'skip': 'exit 77', 'hard': 'exit 99', 'signal': 'kill -TERM $$',
}
  test(name, sh, args: ['-c', code])
  test(name + '-x', sh, args: ['-c', code], should_fail: true)
endforeach
test('slow-x', sh, args: ['-c', 'exec sleep 100'], timeout: 1, should_fail: true)
tap = {
  'good': 'echo 1..2; echo ok 1; echo "not ok 2 # TODO later"',
  'bad': 'echo 1..2; echo ok 1; echo "not ok 2 - the sum"; echo why >/dev/stderr; echo not >/dev/stderr',
  'no-plan': 'echo ok',
  'short': 'echo 1..2; echo ok 1',
  'none': 'echo "1..0 # SKIP no device"',
  'silent': 'true',
  'skips': 'echo 1..1; echo "ok 1 # skipped"',
  'todo-passes': 'echo 1..1; echo "ok 1 # TODO"',
  'bails': 'echo 1..2; echo ok 1; echo "Bail out! no"',
  'exits': 'echo 1..1; echo ok 1; exit 77',
  'bad-exits': 'echo 1..1; echo not ok 1; exit 1',
  'stderr': 'echo 1..1; echo ok 1; echo not ok 2 >&2',
  'noisy': 'head -c 3000000 /dev/zero | tr -c x x | fold >&2; echo ok',
  'shuffled': 'echo 1..2; echo ok 2; echo ok 1',
  'yaml': 'echo TAP version 13; echo ok 1; echo "  ---"; echo "  a: 1"; echo "  ..."; echo 1..1',
  'open-yaml': 'echo TAP version 13; echo ok 1; echo "  ---"; echo 1..1',
}
foreach name, code : tap
  test('tap-' + name, sh, args: ['-c', code], protocol: 'tap')
  # Meson 0.56 lets should_fail excuse broken TAP too.
  if meson.version().version_compare('>=1.0')
    test('tap-' + name + '-x', sh, args: ['-c', code], protocol: 'tap', should_fail: true)
  endif
endforeach
if meson.version().version_compare('>=1.12')
  foreach code : ['0', '3', '77']
    test('wants-3-gets-' + code, sh, args: ['-c', 'exit ' + code], expected_exitcode: 3)
  endforeach
endif
END

compare() {
  set_up
  pack build
  mentions 'a Meson build tree' 'Meson tests'
  run_away 1
  same "$(bundle_verdicts)" "$(meson_verdicts)"
  same "$(result tap-bad)" 'failed: not ok 2 - the sum 2 test points: 1 passed, 1 failed, 0 skipped, 0 failed as expected'
  same "$(report '.tests[] | select(.id == "tap-bad") | .output | contains("why\nnot")')" true
  same "$(result tap-none)" 'skipped: 1..0 # SKIP no device'
}
with_each_meson compare
