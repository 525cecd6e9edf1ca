#!/usr/bin/env bash
# kpack run --balance sends an earlier report's times to the hosts, which then get even shares.
source "$(dirname "$0")/../../support/fleet.sh"

ssh_hosts a b
gtest tests/suite A.{1..9}\ pass
pack tests
exits 0 lab --hosts a,b --mode split
jq '.runs[].tests[] |= (.seconds = if .name == "A.5" then 8 else 1 end)' kpack-results/report.json >timed.json

cp timed.json kpack-results/report.json
exits 0 lab --hosts a,b --mode split --balance kpack-results/report.json
same "$(merged '.runs[] | .tests | length')" '1 8'
exits 0 lab --hosts a,b --mode split -- --balance timed.json
same "$(merged '.runs[0].tests[].id')" suite::A.5

exits 4 lab --hosts a,b --mode split --balance missing.json
mentions error missing.json
same "$(merged .summary.passed)" 9
