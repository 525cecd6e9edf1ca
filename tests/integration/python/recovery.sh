#!/usr/bin/env bash
# A crash, a hang in native code, an exit or a corrupted GPU context fails only one pytest case.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
write tests/test_a.py <<'END'
import ctypes, os, pytest, time
def test_first(): pass
def test_crash(): print("last words"); ctypes.string_at(0)
def test_hang(): ctypes.PyDLL(None).sleep(600)
def test_exit(): os._exit(0)
def test_quit(): pytest.exit("enough", returncode=0)
@pytest.mark.timeout(0.2)
def test_own_timeout(): time.sleep(600)
@pytest.mark.timeout(0.2, method="thread")
def test_own_hard_timeout(): time.sleep(600)
def test_last(): pass
END
pack tests
run_all() {
  exits 1 ./gpu-tests -v --timeout $((timeout * 2)) -j "$1"
  timed_out_only test_hang || too_slow
}
for jobs in 1 3; do
  with_growing_timeout run_all "$jobs"
  same "$(outcomes)" 'test_crash=CRASHED test_exit=EXITED test_first=PASSED test_hang=TIMED OUT test_last=PASSED test_own_hard_timeout=EXITED test_own_timeout=FAILED test_quit=EXITED'
  prints 'line 4 in test_hang'
  prints 'last words'
done

library driver/libcuda.so.1 'int poisoned;'
write tests/test_a.py <<END
import ctypes, pytest
poisoned = ctypes.c_int.in_dll(ctypes.CDLL("$PWD/driver/libcuda.so.1"), "poisoned")
@pytest.mark.parametrize("n", range(4))
def test_gpu(n):
    poisoned.value |= n == 1
    assert not poisoned.value
END
pack tests
exits 1 ./gpu-tests
ends_with '3 passed, 1 failed, 0 skipped'

write tests/test_a.py 'def test_a(): pass'
write tests/conftest.py 'def pytest_sessionfinish(session): session.exitstatus = 1'
pack tests
exits 1 ./gpu-tests
ends_with '1 passed, 1 failed, 0 skipped'
