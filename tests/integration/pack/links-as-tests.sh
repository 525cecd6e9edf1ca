#!/usr/bin/env bash
# A link to a plain program is a separate test if it has another name, and a duplicate if it has the same name.
source "$(dirname "$0")/../../support/lib.sh"

# shellcheck disable=SC2016 # The script expands it.
script tests/multi '[ "${0##*/}" != fft ]'
mkdir tests/runfiles
ln -s multi tests/fft
ln -s ../multi tests/runfiles/multi
pack tests
exits 1 ./gpu-tests -v
same "$(outcomes)" 'fft=FAILED multi=PASSED'
