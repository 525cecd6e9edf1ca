#!/usr/bin/env bash
# Mocked files, changed ids and a file that crashes on import do not confuse the plugin.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
write tests/test_a.py <<'END'
import pytest, random
from unittest import mock
@pytest.fixture
def no_files():
    with mock.patch("builtins.open", mock.mock_open(read_data="x")): yield
def test_mocked(no_files): assert 0
def test_plain(): pass
@pytest.mark.parametrize("n", [random.random()])
def test_random(n): pass
END
write tests/crash/test_b.py 'import os' 'os.abort()'
pack tests
passes 1 test_a.py::test_plain
exits 1 ./gpu-tests -v test_a.py::test_mocked
same "$(outcomes)" test_mocked=FAILED
passes 1 test_a.py::test_random
exits 1 ./gpu-tests test_a.py::test_random --repeat 2
prints 'same id'
passes 1 --ignore tests/crash -k plain

rm -r tests/crash
write tests/conftest.py 'def pytest_collection_modifyitems(items):' '  for item in items: item._nodeid = "[gpu] " + item.name'
need_python 3.8
pack tests --python "$pythons/3.8"
passes 1 -k plain
