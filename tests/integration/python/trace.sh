#!/usr/bin/env bash
# --trace finds a library whose name the test computes at run time.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
need_hosts glibc-2.17
answering lib/libopened.so 7
write tests/test_a.py 'import ctypes' 'def test_a(): assert ctypes.CDLL("libopened" + ".so").answer() == 7'
LD_LIBRARY_PATH=$PWD/lib pack tests --trace
lacks warning
exits 0 on_host glibc-2.17 ./gpu-tests
