#!/usr/bin/env bash
# --debugger takes a pytest node id, and stops in a library that the case opens.
source "$(dirname "$0")/../../support/python.sh"

need gdb
own_python
answering tests/libanswer.so 42 -g
write tests/test_native.py <<'END'
import ctypes, os, pytest

@pytest.mark.parametrize("name", ["a b", "c"])
def test_answer(name):
    assert ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libanswer.so")).answer() == 42

def test_other():
    assert False
END
pack tests
mv tests gone

exits 0 ./gpu-tests --debugger 'tests/test_native.py::test_answer[a b]' -- -nx -batch -ex 'break answer' -ex run -ex continue
same "$(grep -c 'Breakpoint 1, answer' "$out")" 1
prints '1 passed'
prints 'exited normally'
exits 1 ./gpu-tests --exec test_native.py::test_other
prints '1 failed'
exits 4 ./gpu-tests --debugger test_native.py::test_answer
mentions '2 tests' 'test_answer[c]'
exits 4 ./gpu-tests --debugger test_native.py::test_othre
mentions 'hint: ' test_other
