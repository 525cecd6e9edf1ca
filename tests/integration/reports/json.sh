#!/usr/bin/env bash
# The JSON report names the bundle, the host and the shard, and has every attempt.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'A.Passes pass' 'A.Crashes say crash'
pack tests
exits 1 ./gpu-tests --json report.json
same "$(report '.format, .version, .bundle.name, .shard.index, .shard.count, .stopped_by')" 'kpack-report 1 gpu-tests 1 1 null'
same "$(report '.bundle.id')" "$(inspect .id)"
same "$(report '.host | .name, .kernel, .machine')" "$(uname -nrm)"
same "$(report '.tests[0].attempts[] | .outcome, .counts')" 'passed true'
same "$(report '.tests[1] | .id, .repeat')" 'suite::A.Crashes ./gpu-tests suite::A.Crashes'
same "$(report '.tests[1].attempts[0].output | rtrimstr("\n")')" 'said by A.Crashes'
# Empty details are left out, which keeps the report of a large run small.
same "$(report '.tests[0] | has("stacks", "files", "properties")')" 'false false false'

exits 5 ./gpu-tests --json report.json -k nothing
same "$(report '.tests | length')" 0
exits 3 ./gpu-tests --junit /dev/full --json report.json suite::A.Passes
same "$(report .summary.passed)" 1
