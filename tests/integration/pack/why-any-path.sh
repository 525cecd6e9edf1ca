#!/usr/bin/env bash
# `kpack why` places a path of a plain folder, and never answers with a namesake.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test true
mkdir -p tests/{.git,sub/__pycache__} elsewhere
touch tests/input elsewhere/input
pack tests
touch tests/sub/input
for path in tests/input "$PWD/tests/input" "$PWD/tests"; do
  exits 0 kpack why gpu-tests "$path"
  mentions came --tests
done
exits 0 kpack why gpu-tests "$PWD/tests/.git/HEAD"
mentions root/.git 'version control'
exits 0 kpack why gpu-tests tests/sub/__pycache__
mentions 'not packed' cache
exits 1 kpack why gpu-tests "$PWD/elsewhere/input"
mentions outside
exits 1 kpack why gpu-tests tests/sub/input
mentions 'was not there'
