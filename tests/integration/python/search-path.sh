#!/usr/bin/env bash
# Modules outside site-packages come whole and in their order. A test that misses one fails.
source "$(dirname "$0")/../../support/python.sh"

own_python
need_hosts glibc-2.28
top=$PWD
# in_project NAME TEST-LINE...: enters a new project.
in_project() {
  mkdir "$top/$1"
  cd "$top/$1" || exit
  write tests/test_a.py "${@:2}"
}
passes_with() {
  PYTHONPATH=$1 exits 0 python -m pytest -q -p no:cacheprovider tests
  PYTHONPATH=$1 pack tests
  exits 0 on_host glibc-2.28 ./gpu-tests
}

# An optional import has the name of a file beside it.
write dep/kernels/__init__.py 'x = 1'
write dep/kernels/backends/triton.py 'def run(): import triton'
in_project torn 'import kernels' 'def test_a(): assert kernels.x'
passes_with "$top/dep"

in_project at-the-top 'import library, reached' 'def test_a(): assert library.x == reached.x'
write pytest.ini '[pytest]'
write library/__init__.py 'x = 1'
write reached.py 'x = 1'
passes_with "$PWD"

# Only an installed package imports the module that PYTHONPATH hides.
write "$site/fast.py" 'x = "installed"'
write "$site/core.py" 'from fast import x'
distribution core
write "$top/checkout/fast.py" 'x = "edited"'
write "$top/checkout/sitecustomize.py" 'import builtins' 'builtins.CUSTOMISED = True'
write "$site/examples/part.py" 'x = "installed"'
write "$top/checkout/examples/part.py" 'x = "edited"'
write "$top/checkout/examples/private.txt" ''
in_project hidden 'import core' 'def test_a(): assert core.x == __import__("exam" + "ples.part").part.x == "edited" and CUSTOMISED'
passes_with "$top/checkout"
silent inspect '.files[].path | select(contains("private.txt"))'

in_project as_namespace 'import as_namespace.part, beside' 'def test_a(): assert as_namespace.part.x == beside.x'
write conftest.py ''
write part.py 'from as_namespace.beside import x'
write beside.py 'x = 1'
passes_with "$top"
exits 0 ./gpu-tests tests/test_a.py::test_a -v
lacks as_namespace/

in_project zipped 'import zipped' 'def test_a(): assert zipped.x'
write zipped.py 'x = 1'
python -m zipfile -c "$top/modules.zip" zipped.py
rm zipped.py
passes_with "$top/modules.zip"

in_project namespaces 'import pytest' 'def test_ok(): pass' 'def test_a(): pytest.importorskip("back" + "ends.quick")'
write src/backends/quick.py ''
PYTHONPATH=$PWD/src pack tests
exits 1 on_host glibc-2.28 ./gpu-tests
mentions 'imported backends' 'left out'
write "$site/acme.pth" "$PWD/src"
distribution acme
write "$site/acme-1.0.dist-info/direct_url.json" "{\"url\": \"file://$top/elsewhere\", \"dir_info\": {\"editable\": true}}"
passes_with ''
ends_with '2 passed, 0 failed, 0 skipped'
write src/acme/__init__.py ''
pack tests
silent inspect '.files[].path | select(contains("quick.py"))'
rm -r "$site"/acme*

in_project stale 'import core' 'def test_a(): pass'
write core.py 'x = "edited"'
pack tests
mentions "$site/core.py" 'differs from core.py'

in_project wrapped 'import subprocess' 'def test_a(): subprocess.run(["python3", "-c", "import core"], check=True)'
write "$top/wrappers/python3" '#!/bin/sh' "exec $top/venv/bin/python3 \"\$@\""
chmod +x "$top/wrappers/python3"
PATH=$top/wrappers:${PATH#*:} pack tests
exits 0 on_host glibc-2.28 ./gpu-tests

# One environment on top of another, as uv makes for `uv run --with`.
/usr/bin/python3 -m venv --without-pip "$top/upper"
write "$top/upper/${site#"$top/venv/"}/layer.pth" "import site; site.addsitedir('$site')"
write "$site/hook.pth" 'import os; os.environ["HOOKED"] = "1"'
in_project layered 'import os' 'def test_a(): assert os.environ["HOOKED"] and __import__("fa" + "st")'
PATH=$top/upper/bin:$PATH passes_with ''

# As after `pip install --target`, and `setup.py develop`.
mkdir "$top/target"
mv "$site"/* "$top/target"
write "$top/target/tool.egg-info/entry_points.txt" '[console_scripts]' 'tool = tool:main'
write "$top/venv/bin/tool" '#!/usr/bin/env python3' 'import pluggy'
chmod +x "$top/venv/bin/tool"
in_project elsewhere 'import subprocess' 'def test_a(): subprocess.run(["tool"], check=True)'
passes_with "$top/target"
