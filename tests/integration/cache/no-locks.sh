#!/usr/bin/env bash
# On a file system without locks, a run unpacks a private copy. A seccomp filter simulates such a file system.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts empty
program tests/a_test 'int main(void) { return 0; }'
pack tests
fixture refusing refusing
for _ in 1 2; do
  exits 0 on_host empty --setenv KPACK_CACHE_DIR /w/cache -- ./refusing ENOLCK flock ./gpu-tests
  ends_with '1 passed, 0 failed, 0 skipped'
  prints 'No locks available'
  silent find cache ! -type d
  same "$(ls -A cache)" v1
done
