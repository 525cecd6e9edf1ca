#!/usr/bin/env bash
# A seed gives another order, and the same one each time.
source "$(dirname "$0")/../../lib.sh"

for framework in gtest catch2-v2 catch2-v3 doctest; do
  scripted $framework tests/suite A.{1..20}\ pass
  pack tests
  passes 20 --shuffle
  seed=$(sed -n 's/^shuffled as by //p' "$out")
  order=$(ran)
  [[ $order != "$(echo A.{1..20})" ]] || fail "$framework kept its order"
  passes 20 "$seed"
  same "$(ran)" "$order"
  passes 20 --gtest_shuffle --gtest_random_seed="${seed#*=}"
  same "$(ran)" "$order"
done
