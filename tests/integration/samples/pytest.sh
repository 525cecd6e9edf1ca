#!/usr/bin/env bash
# The pytest sample drives its GPU program on a host with no Python and no toolkit.
source "$(dirname "$0")/../../support/python.sh"

[[ -x $KPACK_BUILD/samples/pytest/transpose ]] || skip 'nvcc was not found'
use_python usual
need_hosts glibc-2.17
pack "$KPACK_BUILD/samples/pytest"
exits 3 on_host glibc-2.17 ./gpu-tests
exits 0 on_host glibc-2.17 ./gpu-tests --allow-no-gpu -v -k transpose -x --large 64
prints 'skipped, no CUDA driver is installed'
ends_with '4 passed, 0 failed, 4 skipped'
exits 0 on_host glibc-2.17 ./gpu-tests --allow-no-gpu test_transpose.py::test_small -m 'not gpu'
ends_with '3 passed, 0 failed, 0 skipped'
