#!/usr/bin/env bash
# The paths in a merge lead to the copies of a run's files that lie near its report.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test 'echo printed; echo pixels >image.png; false'
pack tests
exits 1 ./gpu-tests --json out/run.json --output-dir out

# leads_to FOLDER REPORT: every path in the merge of REPORT names a file in FOLDER.
leads_to() {
  local path
  exits 1 kpack merge "$2" --json report.json --junit report.xml --markdown report.md
  mentions kept "$1"
  same "$(report '.runs[].kept.folder')" "$1"
  path=$(report '.runs[].tests[0].files[0]')
  [[ $path == "$1"/* ]] || fail "$path is not in $1"
  same "$(cat "$path" "$(report '.runs[].tests[0].attempts[0].log')" | xargs)" 'pixels printed'
  same "$(xpath 'string(//system-out)' | grep ATTACH)" "[[ATTACHMENT|$path]]"
  grep -qF "file: $path" report.md
}
leads_to out/files out/run.json
mkdir download
mv out download
leads_to download/out/files download/out/run.json
mv download/out download/renamed
leads_to download/renamed/files "$PWD/download/renamed/run.json"
mv report.json download/merged.json
mv download elsewhere
leads_to elsewhere/renamed/files elsewhere/merged.json
