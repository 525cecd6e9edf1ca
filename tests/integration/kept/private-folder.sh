#!/usr/bin/env bash
# A file that a folder kept private is private as a copy too.
source "$(dirname "$0")/../../support/lib.sh"

umask 022
script tests/a_test 'mkdir -m 700 private; mkdir public; echo secret >private/key; echo 1 >public/plot; exit 1'
pack tests
exits 1 ./gpu-tests --output-dir out
same "$(stat -c %a out/files/a_test/{private/key,public/plot} | xargs)" '600 644'
