#!/usr/bin/env bash
# Many failures in a large tree do not each walk the tree, and still lose no file.
source "$(dirname "$0")/../../support/lib.sh"

need strace
mkdir -p tests/data
(cd tests/data && seq 4000 | xargs touch)
# shellcheck disable=SC2016 # The test's shell expands them.
script tests/a_test 'echo >>count; n=$(wc -l <count); mkdir -p new/$n/below; echo $n >new/$n/below/made; echo $n >data/$n; exit 1'
pack tests
exits 1 strace -o calls -e trace=%%stat ./gpu-tests --repeat 60 --output-dir out
same "$(find out/files -name made -exec cat {} + | sort -n | xargs)" "$(seq 60 | xargs)"
same "$(find out/files -path '*/data/*' | wc -l)" 60
walks=$(grep -c '/data/4000"' calls)
((walks >= 2 && walks < 15)) || fail "the tree was walked $walks times"
