#!/usr/bin/env bash
# Settings, conftest.py files and packages above the tests come too, and keep their names.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
need_hosts glibc-2.17
printf '[tool.pytest.ini_options]\r\npythonpath = ["src"]\r\npython_files = ["check_*.py"]\r\n' >pyproject.toml
write conftest.py 'import pytest' '@pytest.fixture' 'def above(): return 1'
write src/product/__init__.py 'from .part import x'
write src/product/part.py 'x = 1'
write src/unused.py 'import nothing_at_all'
write tools/tool.py 'y = 2'
write tests/__init__.py ''
write tests/helpers/__init__.py 'z = 3'
write tests/data/a.txt 4
write tests/.venv/pyvenv.cfg 'home = /usr/bin'
write tests/check_a.py <<'END'
import os, sys
sys.path.insert(0, os.path.join(os.path.dirname(__file__), "..", "tools"))
import product, tool
from tests.helpers import z
from . import helpers
def test_a(above):
    assert (above, product.x, tool.y, z, open("tests/data/a.txt").read()) == (1, 1, 2, 3, "4\n")
    assert __name__ == "tests.check_a"
END
exits 0 pytest tests
pack tests
silent inspect '.files[] | select(.size > 0).path | select(test("\\.venv"))'
silent inspect '.files[].path | select(test("^root/.*pytest-"))'
for id in tests/check_a.py::test_a check_a.py::test_a; do exits 0 on_host glibc-2.17 ./gpu-tests "$id"; done
exits 0 ./gpu-tests --list
ends_with tests/check_a.py::test_a
pack tests/check_a.py --data tests/data
passes 1
pack tests --check

# A module that no test imports comes only for coverage to count, and this Python has no coverage.
use_python usual
pack tests
passes 1
silent inspect '.files[].path | select(test("^root/.*unused"))'
