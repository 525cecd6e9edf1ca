#!/usr/bin/env bash
# A mistake in kpack.toml gives its line, its column and the nearest key.
source "$(dirname "$0")/../../support/gpu.sh"

script tests/a_test true
settings '[[suite]]' 'match = "a_test"' '  gpu = 2'
refused 1 kpack.toml:4:3: --tests tests
mentions kpack.toml:4:3: 'no key gpu'
mentions 'hint: ' 'gpus?'
for line in 'gpus = 1.5' 'gpus = -1' 'gpus = "many"' 'gpus = true' 'platform = "intel"' 'gpus = '; do
  settings '[[suite]]' 'match = "a_test"' "$line"
  refused 1 'kpack.toml:4:' --tests tests
done
settings '[suite]'
refused 1 '[[suite]]' --tests tests
echo 'format = 2' >kpack.toml
refused 1 'newer kpack' --tests tests
refused 1 missing.toml --tests tests --config missing.toml

settings '[[suite]]' 'match = "a_test"' 'gpus = 0.25' '[[suite]]' 'match = "a_tset"'
{ printf '\xef\xbb\xbf' && sed 's/ = /\xc2\xa0=\t/; s/$/\r/' kpack.toml; } >windows.toml
for file in kpack.toml windows.toml; do
  pack tests --config $file
  mentions "$file:6:9:" 'no suite' a_tset a_test
  same "$(inspect '.suites[].gpus')" 0.25
done
