#!/usr/bin/env bash
# A killed pack leaves the old bundle whole, and the next one clears up after it.
source "$(dirname "$0")/../../support/lib.sh"

need strace
program tests/a_test 'int main(void) {}'
mkdir out
pack tests -o out/bundle
cp out/bundle old
echo new >tests/data
for call in write linkat renameat2; do
  exits 137 strace -o /dev/null -e "inject=$call:signal=KILL:error=EIO:when=$([[ $call == write ]] && echo 3 || echo 1)" \
    kpack bundle --tests tests -o out/bundle
  cmp old out/bundle
done
left=$(ls -A out)
[[ $left != bundle ]] || fail 'there was nothing to clear up'
pack tests -o out/bundle
same "$(ls -A out)" bundle
