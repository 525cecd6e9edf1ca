#!/usr/bin/env bash
# For the benchmark: ships the tests of $1 through sshd, changes one, and says what was sent again.
source "$(dirname "$0")/../../tests/support/fleet.sh"

ssh_hosts a
cp -r "$1" tests
for _ in 1 2; do
  printf x >>tests/reference_test
  pack tests
  exits 0 lab --hosts a -- --allow-no-gpu
done
echo "$(grep -o 'sent .* with rsync' "$out") of L's $(($(stat -c %s gpu-tests) / 1000000)) MB"
