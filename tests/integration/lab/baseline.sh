#!/usr/bin/env bash
# With a baseline, a merge shows what newly fails, what is fixed and what got slower.
source "$(dirname "$0")/../../support/gpu.sh"

gtest tests/suite 'A.Breaks pass' 'A.Heals fail' 'A.Stays fail' 'A.Slows pass'
pack tests
exits 1 ./gpu-tests --host-name a --json old.json
gtest tests/suite 'A.Breaks fail' 'A.Heals pass' 'A.Stays fail' 'A.Slows pass'
pack tests
for host in a b; do
  exits 1 ./gpu-tests --host-name $host --json run.json
  jq '.tests[].seconds = 0.1 | .tests[3].seconds = 9' run.json >$host.json
done
jq '.tests[].seconds = 0.1' old.json >report.json
exits 1 kpack merge a.json b.json --baseline report.json --json report.json --markdown report.md
same "$(report '.newly_failing, .fixed, .slower | .[] | .id, .where[]')" 'suite::A.Breaks a b suite::A.Heals a b suite::A.Slows a b'
mentions suite::A.Slows 'a, b' '9.0 s' '0.1 s'
grep -q '^### Fixed (1)' report.md
exits 1 kpack merge a.json b.json --baseline report.json --json report.json
same "$(report '.newly_failing + .fixed + .slower | length')" 0
exits 4 kpack merge a.json --baseline missing.json
