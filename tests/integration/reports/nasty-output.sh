#!/usr/bin/env bash
# Control bytes, bad UTF-8 and floods leave the reports valid, in bounded memory.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'A.Nasty nasty fail' 'A.Floods flood say fail'
pack tests
ulimit -d 200000 # The flood is 300 MiB.
exits 1 ./gpu-tests --junit reports/new/report.xml --json report.json
ends_with '0 passed, 2 failed, 0 skipped'
lacks $'\e'
prints 'said by A.Floods'
mentions output 'left out'
same "$(grep -c '^[0-9]* passed' "$out")" 1
mv reports/new/report.xml .
same "$(xpath 'contains(//system-out, "\x1b[31m \x00 \xff\xfe ]]> <a")')" true
same "$(report '.tests[0].output | contains("\\x1b[31m \\x00 \\xff\\xfe ]]> <a")')" true

for framework in catch2-v2 catch2-v3 doctest; do
  scripted $framework tests/suite 'A.Nasty nasty fail' 'A.Floods flood fail'
  pack tests
  exits 1 ./gpu-tests --junit report.xml --json report.json
  ends_with '0 passed, 2 failed, 0 skipped'
  lacks $'\e'
  same "$(xpath 'contains(//system-out, "]]> <a b=")') $(report .summary.failed)" 'true 2'
done
