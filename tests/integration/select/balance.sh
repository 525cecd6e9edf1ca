#!/usr/bin/env bash
# --balance evens out shards by an earlier report, and each shard runs the fixture that its tests need.
source "$(dirname "$0")/../../support/project.sh"

lists src <<'END'
add_test(NAME start COMMAND touch db)
add_test(NAME stop COMMAND rm db)
set_tests_properties(start PROPERTIES FIXTURES_SETUP db)
set_tests_properties(stop PROPERTIES FIXTURES_CLEANUP db)
foreach(n RANGE 1 ${COUNT})
  add_test(NAME t${n} COMMAND test -f db)
  set_tests_properties(t${n} PROPERTIES FIXTURES_REQUIRED db)
endforeach()
END
build -DCOUNT=64
pack build
passes 66 --json report.json

# The times go from 1 s to 100 s, and every eighth test is among the longest.
jq '.tests[] |= (.seconds = if .id | startswith("t") then pow(100; (.id[1:] | tonumber % 8) / 7) else 5 end)' \
  report.json >timed.json
# Prints the slowest of eight shards by those times, as a percentage of the ideal.
slowest() {
  for shard in {1..8}; do exits 0 ./gpu-tests --shard "$shard/8" --json 'shard-{shard}.json' "$@"; done
  exits 0 kpack merge shard-*.json --json merged.json
  jq --slurpfile timed timed.json '($timed[0].tests | map({(.id): .seconds}) | add) as $time
    | ([.runs[] | [.tests[] | $time[.id]] | add] | max) / (10 + ([$time[]] | add - 10) / 8) * 100 | floor' merged.json
}
runs_of_tests() { query '[.runs[].tests[].id | select(startswith("t"))] | length, (unique | length)' merged.json; }
(($(slowest) > 300)) || fail 'the shards are even by chance'
same "$(query '[.runs[].tests[] | select(.id == "start" or .id == "stop")] | length' merged.json)" 16
same "$(slowest --balance timed.json)" 100
same "$(runs_of_tests)" '64 64'

# A merged report serves too, and may be replaced by the run that reads it.
cp merged.json earlier.json
passes 66 --balance earlier.json --json earlier.json -j2

# Shards that were balanced by different reports are not one set.
exits 0 ./gpu-tests --shard 1/8 --json shard-1.json --balance report.json
exits 1 kpack merge shard-*.json
mentions 'shards differ' --balance

# New tests get a shard.
build -DCOUNT=70
pack build
for shard in {1..8}; do exits 0 ./gpu-tests --shard "$shard/8" --json 'shard-{shard}.json' --balance timed.json; done
exits 0 kpack merge shard-*.json --json merged.json
same "$(runs_of_tests)" '70 70'

# A listed case has a time too.
gtest tests/suite A.{1..9}\ pass
pack tests
exits 0 ./gpu-tests --shard 1/2 --balance timed.json
mentions warning --balance 'none of these tests'
passes 9 --json report.json
jq '.tests[] |= (.seconds = if .name == "A.5" then 8 else 1 end)' report.json >timed.json
same "$(./gpu-tests --list --shard 1/2 --balance timed.json)" suite::A.5

head -c 500 timed.json >cut.json
echo '{"tests": []}' >foreign.json
jq '.tests[3].seconds = "long"' timed.json >edited.json
for bad in missing.json cut.json foreign.json edited.json tests; do
  exits 4 ./gpu-tests --shard 1/2 --balance "$bad"
  mentions error "$bad"
  mentions hint --balance
done
