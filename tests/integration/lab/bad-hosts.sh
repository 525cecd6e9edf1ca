#!/usr/bin/env bash
# A host that cannot run the bundle is reported as incomplete, with the reason, and the other hosts' results are kept.
source "$(dirname "$0")/../../support/fleet.sh"

ssh_hosts good full arm stranger closed
kill "${servers[4]}"
sed -i 4d "$scratch/known"
mount -t tmpfs -o size=1m tmpfs "$scratch/full"
script "$scratch/arm/bin/uname" 'echo aarch64'
gtest tests/suite A.Case{1..20}' pass'
pack tests

exits 1 lab --hosts good,full,arm,stranger,closed --junit report.xml
umount "$scratch/full"
same "$(merged '.runs[] | select(.incomplete | not) | .host.name, .summary.passed')" 'good 20'
mentions full incomplete 'No space left'
mentions arm incomplete aarch64 x86_64
mentions stranger incomplete 'Host key verification failed'
mentions closed incomplete 'Connection refused'
same "$(merged .never_ran)" 80
same "$(xpath 'string(/*/@errors)')" 5
exits 1 kpack merge kpack-results/report.json --json report.json
same "$(report .never_ran)" 80

exits 1 lab --hosts good,closed --mode split
same $(($(merged .never_ran) + $(merged .summary.passed))) 20
