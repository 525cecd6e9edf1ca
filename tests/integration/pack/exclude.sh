#!/usr/bin/env bash
# --exclude takes names and paths, and no link brings back what it left out.
source "$(dirname "$0")/../../support/lib.sh"

script tests/good_test true
script tests/slow/big_test false
mkdir tests/deep
touch tests/{a.log,deep/b.log,deep/c.tmp,d.tmp,keep}
ln -s slow/big_test tests/alias_test
pack tests --exclude '*.log' --exclude tests/slow/ --exclude '**/*.tmp' --exclude typo
mentions warning '--exclude typo' 'no file'
same "$(inspect '.files[] | select(.reason == "tests") | .path')" 'root root/deep root/good_test root/keep'
