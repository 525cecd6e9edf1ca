#!/usr/bin/env bash
# Nothing that a test does to its folder reaches the next run.
source "$(dirname "$0")/../../support/lib.sh"

mkdir -p tests/folder
echo small >tests/small
head -c 3000000 /dev/zero >tests/large
program tests/helper 'int main(void) {}'
script tests/a_test '
  ./helper; grep -qx small small; test ! -e made; test -d folder
  head -c 3000000 /dev/zero | cmp - large
  echo changed >small; touch made; rmdir folder
  echo changed | dd of=large conv=notrunc
  chmod u+w helper; echo changed | dd of=helper conv=notrunc
  mkdir -p locked/deep; chmod 0 locked'
pack tests
for _ in 1 2 3; do passes 1; done
silent ls -A "$KPACK_CACHE_DIR/v1/runs"
