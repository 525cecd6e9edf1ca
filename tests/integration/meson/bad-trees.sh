#!/usr/bin/env bash
# A tree that cannot be read is refused, with the file and the remedy.
source "$(dirname "$0")/../../support/meson.sh"

meson_build src <<<"test('yes', find_program('true'))"
set_up
cp -a build good

restore() { rm -r build && cp -a good build; }
for name in intro-tests intro-targets meson-info; do
  for text in '[{"name": ' '[{"name": "yes"}]' 7; do
    echo "$text" >"build/meson-info/$name.json"
    refused 1 "build/meson-info/$name.json is damaged" --tests build
    prints 'meson setup --wipe build'
  done
  rm "build/meson-info/$name.json"
  refused 1 "cannot read build/meson-info/$name.json" --tests build
  restore
done

sed -i 's/"yes"/"no"/' build/meson-info/intro-tests.json
refused 1 'does not list the tests that Meson has' --tests build
restore
echo nonsense >build/meson-private/meson_test_setup.dat
refused 1 'cannot load the tests in build/meson-private' --tests build
restore
refused 1 'has moved' --tests good

meson_build src </dev/null
set_up
refused 1 'has no test for meson test to run' --tests build

meson_build src c <<<"error('no')"
exits 1 "$meson" setup failed src
refused 1 'set-up did not finish' --tests failed
