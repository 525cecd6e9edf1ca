#!/usr/bin/env bash
# Imports are found in settings, doctests, patches and computed names, and private files stay behind.
source "$(dirname "$0")/../../support/python.sh"

use_python usual
need_hosts glibc-2.17
mkdir project && cd project || exit
packs_numpy() {
  pack tests --python-imports-only
  same "$(inspect '.python.distributions | has("numpy")')" "${1:-true}"
}
write tests/test_a.py 'def test_a(): pass'
packs_numpy false
write tests/pytest.ini '[pytest]' 'filterwarnings = ignore::numpy.exceptions.ComplexWarning'
packs_numpy
write tests/pytest.ini '[pytest]' 'addopts = --doctest-glob=*.rst'
write tests/a.rst '>>> import numpy'
packs_numpy
rm tests/{a.rst,pytest.ini}
write tests/test_a.py 'import pytest' 'def test_a():' '  for name in ["numpy"]: pytest.importorskip(name)'
packs_numpy
write tests/test_a.py 'import subprocess' 'def test_a(): subprocess.run(["numpy-config", "--version"], check=True)'
packs_numpy
passes 1

write ../config/prod.key secret
write tools/py/tool/.env secret
write tools/py/tool/__init__.py 'x = 1'
write tests/test_a.py <<'END'
import pathlib, subprocess, sys
sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "tools" / "py"))
try: import config
except ImportError: pass
def test_a(monkeypatch): monkeypatch.setattr("tool.x", 2)
def test_without_site(): subprocess.run([sys.executable, "-S", "-c", "import ssl; ssl.create_default_context()"], check=True)
END
pack tests
mentions 'also taken' tools/py/tool
same "$(inspect '.files[] | select(.size and (.path | test("^root/.*(key|env|__init__.py)$"))).path')" root/tools/py/tool/__init__.py
exits 0 on_host glibc-2.17 ./gpu-tests
