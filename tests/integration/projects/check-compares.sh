#!/usr/bin/env bash
# --check fails on any case whose outcome differs from that in place, and counts what needs a GPU.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/lib.sh"

mkdir -p tests
touch tests/input
script tests/skips_test 'test -f input || exit 77'
script tests/mended_test 'test ! -f input'
gtest tests/suite 'A.One pass'
exits 1 kpack bundle --tests tests --exclude input --check
mentions 'skips_test passes in place, and skips in the bundle'
mentions 'mended_test fails in place, and passes in the bundle'
mentions '1 case had the same outcome, 2 differed'
read -ra again <<<"$(sed -n 's/^  repeat: \(.*skips_test.*\)/\1/p' "$out")"
exits 5 "${again[@]}"

exits 1 kpack bundle --tests tests --check
mentions mended_test 'both in place and in the bundle'
rm tests/mended_test
exits 1 kpack bundle --tests tests --exclude suite.cases --check
mentions 'suite::A.One passes in place, and is not in the bundle'

script tests/gpu_test 'exit 1'
printf '%s\n' 'format = 1' '[[suite]]' 'match = "gpu_test"' 'platform = "nvidia"' >kpack.toml
pack tests --check
mentions '2 cases had the same outcome' '1 could not be judged for want of a GPU'

mentions warning GPU gpu_test
lacks 'check passed'

# What flags give the packed tests, they have in place too. A profile selects on both sides.
answering lib/libanswer.so 1
asking more/lib_test 1 -Llib -lanswer
script opt/greet true
for file in inputs/a first/b second/c; do install -D /dev/null "$file"; done
script more/flags_test 'greet; cd "$KPACK_KERNEL_DIR"; ls b c "$KPACK_ROOT/data/a"'
script more/slow_test 'exit 1'
printf '%s\n' 'format = 1' 'tools = ["opt/greet"]' '[profile.quick]' 'run = ["-k", "not slow"]' >kpack.toml
pack more --check --profile quick --lib lib --data inputs:data --kernels first second
prints '2 cases had the same outcome'
