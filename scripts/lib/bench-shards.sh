# shellcheck shell=bash disable=SC2154
# The part of scripts/bench that runs eight shards of 96 CTest tests. The tests sleep from 0.02 s to
# 2 s, and all need one fixture, which takes 0.5 s.
install_packages jq

say "Sharding"
mkdir -p uneven/src
{
  printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(uneven NONE)' 'enable_testing()' \
    'add_test(set-up sleep 0.5)' 'set_tests_properties(set-up PROPERTIES FIXTURES_SETUP all)'
  # Stepping by 37 scatters the long tests among the short.
  awk 'BEGIN {
    for (n = 0; n < 96; n++) {
      printf "add_test(t%d sleep %.3f)\n", n, 0.02 * 100 ^ (n * 37 % 96 / 95)
      printf "set_tests_properties(t%d PROPERTIES FIXTURES_REQUIRED all)\n", n
    }
  }'
} >uneven/src/CMakeLists.txt
cmake -S uneven/src -B uneven/build >/dev/null
kpack bundle --tests uneven/build -o uneven.bundle >/dev/null

# The shards run side by side, so their time is that of the slowest.
eight_shards() { seq 8 | xargs -P 8 -I '{}' ./uneven.bundle -q --shard '{}/8' "$@"; }
for ((round = 0; round < (rounds + 4) / 5; round++)); do
  ./uneven.bundle -q -j 8 --json whole.json >/dev/null
  jq '[.tests[] | if .id == "set-up" then .seconds else .seconds / 8 end] | add * 1e6 | floor' whole.json >>times/ideal
  measure balanced eight_shards --balance whole.json
  measure unbalanced eight_shards
done
row "The slowest of eight shards, with \`--balance\`" balanced 'The fixture and an eighth of the tests' ideal
row "The same, without \`--balance\`" unbalanced 'The same' ideal
