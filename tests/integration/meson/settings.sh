#!/usr/bin/env bash
# A test keeps its arguments, variables, folder, library, tools and place in the order, under each version of Meson.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/meson.sh"

write src/lib/answer.c 'int answer(void) { return 42; }'
write src/lib/meson.build "answer = shared_library('answer', 'answer.c')"
write src/ask.c '#include <stdio.h>' 'int answer(void);' 'int main(void) { printf("%d\n", answer()); }'
write src/data/expected.txt 42
write src/plain.sh '#!/bin/sh' '[ "$("$1")" = "$(cat "$2")" ]'
write src/check.py 'import subprocess, sys' 'assert subprocess.check_output(sys.argv[1]) == b"42\n"'
script src/wrap 'WRAPPED=yes exec "$@"'
write src/subprojects/part/meson.build "project('part')" "test('words', find_program('true'))"
meson_build src c <<'END'
subdir('lib')
subproject('part')
sh = find_program('sh')
ask = executable('ask', 'ask.c', link_with: answer)
test('script', find_program('plain.sh'), args: [ask, files('data/expected.txt')], suite: 'quick')
test('python', find_program('/usr/bin/python3'), args: [files('check.py'), ask], suite: 'quick')
test('tool', find_program('cmp'), args: [files('data/expected.txt'), 'expected.txt'],
     workdir: meson.current_source_dir() / 'data')
test('words', sh, args: ['-c', '[ "$1|$2" = "a b|" ] && [ -x ask ]', 'sh', 'a b', ''])

variables = environment()
variables.set('SET', 'a', 'b')
variables.prepend('BEFORE', 'new')
variables.append('AFTER', 'new', separator: ' ')
variables.append('FRESH', 'new', separator: ' ')
if meson.version().version_compare('>=1.4')
  variables.unset('GONE')
endif
test('variables', sh, env: variables, args: ['-c',
     'echo "$SET|$BEFORE|$AFTER|$FRESH|$GONE|$SETUP|$WRAPPED|${MALLOC_PERTURB_:+on}|$ASAN_OPTIONS|$UBSAN_OPTIONS|$MESON_TEST_ITERATION" >"$TRACE"'])
add_test_setup('usual', is_default: true, env: ['SETUP=yes'], exe_wrapper: find_program('wrap'), timeout_multiplier: 10)

test('uses', sh, args: ['-c', 'test -e prepared'])
test('prepares', sh, args: ['-c', 'sleep 1.5; touch prepared'], priority: 10, is_parallel: false, timeout: 1)
END
export SET=old BEFORE=old AFTER=old GONE=old ASAN_OPTIONS=verbosity=0

compare() {
  set_up
  pack build --python host
  lacks warning
  run_away 0 -j 4
  same "$(results)" 'part:words=passed prepares=passed python=passed script=passed tool=passed uses=passed variables=passed words=passed'
  mv "$TRACE" from-bundle
  exits 0 "$meson" test -C build
  same "$(cat from-bundle)" "$(cat "$TRACE")"
  grep -q '^a:b|new:old|old new|new|.*|yes|yes|on|verbosity=0|' from-bundle
}
with_each_meson compare

pack build
mentions Python files
passes 2 -m quick
passes 1 -m part
same "$(inspect '.name, .version')" 'demo 1.2.3'
for path in meson-private meson-info build.ninja ask.p; do
  exits 0 kpack why gpu-tests "build/$path"
  prints "the build system's own state"
done
