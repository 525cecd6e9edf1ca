#!/usr/bin/env bash
# A seed gives another order, and the same one each time.
source "$(dirname "$0")/../../support/lib.sh"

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

# Each round has another order.
passes 20 --shuffle=2 --repeat 2
read -ra order <<<"$(ran)"
same "${#order[@]}" 40
[[ ${order[*]:0:20} != "${order[*]:20}" ]] || fail 'both rounds had one order'

# GoogleTest's report is not in the order of the run, and a case that a failure cut off is no skip.
for framework in gtest old-gtest; do
  scripted $framework tests/suite 'A.Victim fail-if-poisoned' 'B.Fails fail' 'C.Poisons poison fail' 'D.Passes pass'
  pack tests
  for seed in 1 2 3 4 5 6; do
    exits 1 ./gpu-tests -v --shuffle $seed --batch
    same "$(outcomes)" 'A.Victim=PASSED B.Fails=FAILED C.Poisons=FAILED D.Passes=PASSED'
  done
done
