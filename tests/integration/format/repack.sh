#!/usr/bin/env bash
# Packing over an earlier bundle gives the same bytes as packing afresh, even if that bundle is stale or damaged.
source "$(dirname "$0")/../../support/gpu.sh"

repack() {
  pack tests "$@"
  pack tests "$@" -o full --name gpu-tests
  cmp gpu-tests full
  rm full
}
program tests/a_test 'int main(void) { return 0; }'
seq 2000000 >tests/large
pack tests

# Only its content tells that it has changed.
cp -p tests/large before
printf 9 | dd of=tests/large bs=1 seek=5000000 conv=notrunc status=none
touch -r before tests/large
repack
repack --level 1
repack

flip_bit gpu-tests $(($(inspect .payload_offset) + 200000))
repack
flip_bit gpu-tests $(($(stat -c %s gpu-tests) - 200))
repack
