#!/usr/bin/env bash
# Selecting among 100,000 long names does not hit the limit on arguments, and only the selected cases run.
source "$(dirname "$0")/../../support/lib.sh"

long=$(printf 'Long%.0s' {1..30})
unset TRACE
# many FRAMEWORK COUNT LINE...
many() {
  scripted "$1" tests/suite "Suite.${long}77Unwanted crash" 'Odd.a-b:c pass' "${@:3}"
  seq -f "Suite.$long%g pass" "$2" >>tests/suite.cases
  pack tests
  passes $(($2 + 1)) -k 'not unwanted'
}
many gtest 100000
# A prefix would reach a case that main() keeps out of the list.
many gtest 5000 @default-filter "Suite.${long}3Hidden crash"

# A shard has nothing in common but its names, which fill more than one argument or filter.
for framework in gtest catch2-v2 catch2-v3 doctest; do
  many $framework "$([[ $framework == gtest ]] && echo 9000 || echo 1800)"
  passes "$(./gpu-tests --list -k 'not unwanted' --shard 1/2 | wc -l)" -k 'not unwanted' --shard 1/2
done
