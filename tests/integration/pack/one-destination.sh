#!/usr/bin/env bash
# Packing two files to the same destination is refused, and the error names both.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test true
mkdir one two
touch tests/input one/input two/input
refused 1 'one destination' --tests tests --data one/input
mentions 'input:' tests/input one/input
refused 1 'one/input and two/input' --tests tests --kernels one two
refused 1 'one destination, input' --tests tests --data one/input:input/below
pack tests tests --data tests/input
