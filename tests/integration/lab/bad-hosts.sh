#!/usr/bin/env bash
# A host that cannot run the bundle is incomplete, with the reason, and the others' results stand.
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
prints 'good: 20 passed'
grep -q 'full is incomplete: .*No space left' "$out"
prints 'arm is incomplete: its CPU is aarch64, and the bundle is for x86_64'
prints 'stranger is incomplete: Host key verification failed'
grep -q 'closed is incomplete: .*Connection refused' "$out"
prints '80 tests never ran'
same "$(xpath 'string(/*/@errors)')" 5
exits 1 kpack merge kpack-results/report.json
prints '80 tests never ran'

exits 1 lab --hosts good,closed --mode split
same $(($(merged .never_ran) + $(merged .summary.passed))) 20
