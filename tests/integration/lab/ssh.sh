#!/usr/bin/env bash
# kpack run works with three real sshd servers: in both modes, with output files brought back, and sending only what
# changed.
source "$(dirname "$0")/../../support/fleet.sh"

ssh_hosts a b c
gtest tests/suite A.Case{1..20}' pass'
# shellcheck disable=SC2016 # The test's shell expands them.
script tests/where_test 'printf "%s\n" "$LAB" "$@" >"$KPACK_OUTPUT_DIR/my file"; ln -s /etc "$KPACK_OUTPUT_DIR/link"; test "$LAB" != "${1:-}"'
head -c 30000000 /dev/urandom >tests/weights
pack tests

exits 0 lab --hosts a,b,c --junit report.xml
ends_with '3 runs: 63 passed, 0 failed, 0 skipped'
same "$(grep -c '(sent 3[0-9].[0-9] MB)' "$out")" 3
same "$(cat kpack-results/hosts/*/output/my\ file | xargs)" 'a b c'
absent kpack-results/hosts/a/output/link
grep -q 'A.Case7 PASSED' kpack-results/hosts/b/console.log
grep -q 'A.Case7' "kpack-results/hosts/b/$(jq -r '.tests[0].attempts[0].log' kpack-results/hosts/b/report.json)"
same "$(xpath 'string(/*/@tests)')" 63
same "$(ls -A "$scratch/a/.cache/kpack-shipped")" gpu-tests

printf '\xEF\xBB\xBFa  # the old one\r\n\r\n b\r\nc' >hosts
exits 0 lab --hosts-file hosts --mode split --at-once 2
ends_with '3 runs: 21 passed, 0 failed, 0 skipped'
same "$(grep -c '(sent nothing)' "$out") $(merged '[.runs[].tests[].id] | unique | length')" '3 21'

# No earlier report stays where this run's would be looked for, unless it is the baseline.
exits 0 lab --hosts a --json mine.json --html mine.html --baseline kpack-results/report.json
same "$(merged '.runs | length')" 3
absent kpack-results/report.html
exits 0 lab --hosts a --json mine.json
absent kpack-results/report.json

# shellcheck disable=SC2016 # It must arrive as it is.
odd=$'it\'s $(touch owned) `x` "\\ !\nnext'
echo 'suite  # not today' >skips
exits 1 lab --hosts a,b -- --skip-file skips -- b "$odd"
same "$(merged '.failed[] | .id, .where[], .pattern')" 'where_test b only on b'
same "$(<kpack-results/hosts/a/output/my\ file)" $'a\nb\n'"$odd"
same "$(merged .summary.skipped)" 2

need rsync
echo '# changed' >>tests/where_test
pack tests
script "$scratch/b/bin/rsync" 'exit 127'
exits 0 lab --hosts a,b
grep -qE '^a: .*\(sent [0-9.]+ kB with rsync\)' "$out"
(($(sed -nE 's/^a: .*sent ([0-9]+).*/\1/p' "$out") < 600)) || fail 'it sent over 2%'
grep -qE '^b: .*\(sent 3[0-9].[0-9] MB\)' "$out"
for host in a b; do cmp gpu-tests "$scratch/$host/.cache/kpack-shipped/gpu-tests"; done

flip_bit "$scratch/a/.cache/kpack-shipped/gpu-tests" 20000000
exits 1 lab --hosts a -- --no-cache
prints 'is damaged'
exits 0 lab --hosts a

exits 4 lab --hosts a,b -- --no-such-flag
mentions 'no flag' --no-such-flag
for bad in --hosts=-oProxyCommand=x '--hosts=a;b' --hosts=a,a '--remote-dir=a b' '--slurm=-N2'; do exits 4 lab --hosts a "$bad"; done
exits 4 lab --hosts b -- --json report.json
exits 4 lab --hosts b -- --doctor

# A slip costs no earlier report, and no file of the host's.
echo '#!/bin/sh' >"$scratch/c/gpu-tests"
exits 0 lab --hosts c --remote-dir .
same "$(<"$scratch/c/gpu-tests")" '#!/bin/sh'
exits 1 kpack run gpu-tsets --hosts c --baseline kpack-results/report.json
same "$(merged .summary.passed)" 21

# What ssh itself prints may come at any moment.
script noisy-ssh 'while sleep 0.01; do echo note >&2; done & exec ssh "$@"'
# shellcheck disable=SC2016 # The test's shell expands it.
script tests/where_test 'cp weights "$KPACK_OUTPUT_DIR"'
pack tests
exits 0 kpack run gpu-tests --hosts c --ssh "./noisy-ssh -F $scratch/ssh.conf"
cmp tests/weights kpack-results/hosts/c/output/weights
