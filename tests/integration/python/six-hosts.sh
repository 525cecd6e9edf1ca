#!/usr/bin/env bash
# With Python embedded, a suite that uses numpy passes on every stand-in host.
source "$(dirname "$0")/../../support/python.sh"

use_python usual
need_hosts
cp -r "$root/tests/fixtures/workload_p" tests
pack tests
same "$(inspect '.suites[].framework')" pytest
for host in "${all_hosts[@]}"; do
  exits 0 on_host "$host" ./gpu-tests
  ends_with '20 passed, 0 failed, 0 skipped'
done
pack tests -o again
cmp gpu-tests again
