#!/usr/bin/env bash
# pytest's fault handler prints Python's frames and raises the signal again, and kpack adds the native frames.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
library tests/libnative.so 'int culprit(void) { return *(int*)8; }' -g
printf '%s\n' 'import ctypes, pathlib' 'def test_crashes():' \
  '    ctypes.CDLL(str(pathlib.Path(__file__).with_name("libnative.so"))).culprit()' >tests/test_a.py
pack tests
exits 1 ./gpu-tests --json report.json
prints 'Fatal Python error'
exits 0 report '.tests[] | select(.id | endswith("test_crashes")) | .stacks'
mentions ' culprit at ' libnative.so
