#!/usr/bin/env bash
# It packs Debian's own Python, whose packages list no files, and a conda environment.
source "$(dirname "$0")/../../support/python.sh"

need_python 3.8
need_hosts glibc-2.17
/usr/bin/python3 -c 'import numpy, pytest' || skip "Debian's numpy or pytest is not installed"
cp -r "$root/tests/fixtures/workload_p" tests
for python in /usr/bin/python3 "$pythons/3.8"; do
  pack tests --python "$python"
  exits 0 on_host glibc-2.17 ./gpu-tests
  ends_with '20 passed, 0 failed, 0 skipped'
done
same "$(inspect '.python | .mode, .version[:4], .distributions.pytest[:3]')" 'embed 3.8. 8.3'
