#!/usr/bin/env bash
# Fixtures, xfail, subtests and collection errors mean what they do to pytest 8 and 9.
source "$(dirname "$0")/../../support/python.sh"

need_python usual 3.8
write tests/test_broken.py 'def test_never(:'
write tests/test_left_out.py 'import pytest' 'pytest.skip("not here", allow_module_level=True)' 'def test_a(): assert 0'
write tests/test_all.py <<'END'
import os, unittest, pytest

@pytest.fixture(scope="session")
def once():
    print("once", os.getpid(), file=open(os.environ["TRACE"], "a"))
@pytest.fixture
def bad_start(): raise OSError("no start")
@pytest.fixture
def bad_end():
    yield
    raise OSError("no end")

@pytest.mark.parametrize("n", [1, 2])
def test_each(once, n):
    print("its own output")
    assert n == 2
def test_set_up(once, bad_start): pass
def test_tear_down(once, bad_end): pass
def test_skip(): pytest.skip("a reason")
@pytest.mark.xfail(reason="a bug")
def test_xfail(): assert 0
@pytest.mark.xfail
def test_xpass(): pass
@pytest.mark.xfail(strict=True)
def test_strict(): pass
def test_subtests(subtests):
    for n in range(3):
        with subtests.test(n=n): assert n != 1
def test_good_subtests(subtests):
    with subtests.test(): pytest.skip()
class TestOld(unittest.TestCase):
    def test_sub(self):
        with self.subTest(1): self.fail()
END
expected=(TestOld::test_sub=failed 'test_each[1]=failed' 'test_each[2]=passed' test_good_subtests=passed
  test_set_up=failed test_skip=skipped test_strict=failed test_subtests=failed test_tear_down=failed
  test_xfail=skipped test_xpass=passed)
for python in usual 3.8; do
  pack tests --python "$pythons/$python"
  exits 1 ./gpu-tests --json report.json --junit report.xml
  same "$(results)" "${expected[*]/#/test_all.py::} test_broken.py=failed test_left_out.py=skipped"
  same "$(ran)" once
  for text in 'its own output' 'assert 1 == 2' 'in tear-down: OSError: no end' 'expected to fail: a bug' \
    SyntaxError "./gpu-tests 'test_all.py::test_each[1]'"; do prints "$text"; done
  same "$(xpath 'count(//failure)')" 7
done
exits 1 ./gpu-tests --list
prints SyntaxError
exits 1 ./gpu-tests test_broken.py::test_never
passes 1 -j2 test_all.py::test_xpass

write tests/conftest.py 'raise OSError("in conftest")'
pack tests --python "$pythons/usual"
exits 1 ./gpu-tests
prints 'OSError: in conftest'
