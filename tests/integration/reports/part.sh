#!/usr/bin/env bash
# Every report of a bundle that was packed with -k says that the bundle is a part.
source "$(dirname "$0")/../../support/lib.sh"
source "$root/tests/support/page.sh"

script tests/fft_test true
script tests/gemm_test true
pack tests
passes 2 --json whole.json
lacks 'a part'
same "$(inspect .part) $(query .bundle.part whole.json)" 'null null'

pack tests -k gemm
same "$(inspect .part)" '-k gemm'
exits 0 ./gpu-tests --info
mentions part '-k gemm'
passes 1 -q --json part.json --html one.html
mentions 'a part' '-k gemm'
exits 0 kpack merge part.json --baseline whole.json --json report.json --markdown report.md --html all.html
mentions 'a part' '-k gemm'
same "$(report '.runs[].bundle.part, (.vanished | length)')" '-k gemm 0'
grep -q 'a part.*-k gemm' report.md
for page in one.html all.html; do
  browse $page "$(text '#parts')"
  mentions 'a part' '-k gemm'
done
