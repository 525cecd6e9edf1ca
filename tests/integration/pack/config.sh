#!/usr/bin/env bash
# A mistake in kpack.toml gives its line, its column and the nearest key.
source "$(dirname "$0")/../../support/gpu.sh"

script tests/a_test true
settings '[[suite]]' 'match = "a_test"' '  gpu = 2'
refused 1 'kpack.toml:4:3: there is no key gpu' --tests tests
prints 'did you mean gpus?'
for line in 'gpus = 1.5' 'gpus = -1' 'gpus = "many"' 'gpus = true' 'platform = "intel"' 'gpus = '; do
  settings '[[suite]]' 'match = "a_test"' "$line"
  refused 1 'kpack.toml:4:' --tests tests
done
settings '[suite]'
refused 1 'start each with [[suite]]' --tests tests
echo 'format = 2' >kpack.toml
refused 1 'use a newer kpack' --tests tests
refused 1 missing.toml --tests tests --config missing.toml

settings '[[suite]]' 'match = "a_test"' 'gpus = 0.25' '[[suite]]' 'match = "a_tset"'
{ printf '\xef\xbb\xbf' && sed 's/ = /\xc2\xa0=\t/; s/$/\r/' kpack.toml; } >windows.toml
for file in kpack.toml windows.toml; do
  pack tests --config $file
  prints "$file:6:9: no suite's id matches \"a_tset\"; did you mean a_test?"
  same "$(inspect '.suites[].gpus')" 0.25
done
