#!/usr/bin/env bash
# --markdown adds to a step's summary, within GitHub's limit, and replaces any other file.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test true
script tests/b_test false
pack tests
passes 1 a_test --json green.json
exits 1 ./gpu-tests --json red.json
export GITHUB_STEP_SUMMARY=$PWD/summary

printf '## Build' >summary
exits 0 kpack merge green.json --markdown "$GITHUB_STEP_SUMMARY"
exits 1 kpack merge red.json --markdown ./summary
same "$(grep '^## ' summary | cut -d : -f 1 | xargs)" '## Build ## Passed ## Failed'

exits 0 kpack merge green.json --markdown other.md
exits 1 kpack merge red.json --markdown other.md
same "$(grep '^## ' other.md | cut -d : -f 1)" '## Failed'

limit=$((1024 * 1024))
head -c $((limit - 200)) /dev/zero | tr '\0' x >summary
exits 1 kpack merge red.json --markdown summary
mentions warning '1 MiB'
grep -q '^## Failed' summary
grep -q 'left out' summary
(($(wc -c <summary) <= limit)) || fail 'the summary is too large'
truncate -s $limit summary
exits 1 kpack merge red.json --markdown summary
same "$(wc -c <summary)" $limit
