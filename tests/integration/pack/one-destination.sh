#!/usr/bin/env bash
# Two files for one place are refused, and both are named.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test true
mkdir one two
touch tests/input one/input two/input
refused 1 'one destination, input: tests/input and one/input' --tests tests --data one/input
refused 1 'one/input and two/input' --tests tests --kernels one two
refused 1 'one destination, input' --tests tests --data one/input:input/below
pack tests tests --data tests/input
