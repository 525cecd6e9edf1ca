#!/usr/bin/env bash
# The commands in docs/reliability.md sign a bundle, and reject a bundle that has changed since.
source "$(dirname "$0")/../../support/lib.sh"

need minisign
program tests/a_test 'int main(void) {}'
pack tests
minisign -GW -p team.pub -s team.key >/dev/null
documented() { grep "^minisign $1" "$root/docs/reliability.md"; }
exits 0 sh -c "$(documented -S)"
exits 0 sh -c "$(documented -V)"
ends_with '1 passed, 0 failed, 0 skipped'
pack tests --env CHANGED=1
exits 1 sh -c "$(documented -V)"
lacks passed
