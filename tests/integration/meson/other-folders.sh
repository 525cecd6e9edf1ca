#!/usr/bin/env bash
# A folder that meson.build does not lead into is not Meson's. New options make a tree out of date.
source "$(dirname "$0")/../../support/meson.sh"

write src/meson_options.txt "option('more', type: 'boolean', value: false)"
meson_build src <<'END'
# See 'test/README'.
test('test', find_program('true'))
test('named', find_program('scripts' / 'named'))
if get_option('more')
  test('more', find_program('false'))
endif
END
script src/scripts/named true
write src/test/gpu_test.c 'int main(void) { return 1; }'
set_up
pack src/test
prints 'loose source code'
exits 1 ./gpu-tests

pack build
lacks warning
sleep 0.1
exits 0 meson configure build -Dmore=true
pack build
mentions warning options --build
pack build --build
lacks warning
exits 1 ./gpu-tests
