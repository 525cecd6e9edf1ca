#!/usr/bin/env bash
# The caller's variables, relative paths, PATH and --exec pytest work as they do under pytest.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
need_hosts glibc-2.28
write project/pytest.ini '[pytest]'
write project/tests/conftest.py <<'END'
import pathlib, pytest
def pytest_addoption(parser):
    for name in ["--load", "--save", "--backend"]: parser.addoption(name)
@pytest.fixture(autouse=True)
def copy(pytestconfig):
    load, save = map(pytestconfig.getoption, ["load", "save"])
    assert not pathlib.Path("cuda").exists() and open("tests/data/a.txt").read() == "packed\n"
    if save:
        path = pathlib.Path(save.split(":")[-1])
        path.parent.mkdir(exist_ok=True)
        path.write_text(open(load).read() if load else "saved\n")
END
write project/tests/extra.py 'def pytest_runtest_call(): assert 0'
write project/tests/input.txt packed
write project/tests/data/a.txt packed
write project/tests/stale.txt stale
write project/docs/a.txt ''
write project/tests/test_a.py <<'END'
import os, subprocess, pytest
def test_python():
    for name in ["python", "python3"]: subprocess.run([name, "-c", "import xdist"], check=True)
    subprocess.run("pytest --version", shell=True, check=True)
@pytest.mark.xfail
def test_known_bug(): assert 0
@pytest.mark.xfail(run=False)
def test_never_run(): pass
END
(cd project && pack tests -o ../gpu-tests)
mv project away
exits 0 on_host glibc-2.28 ./gpu-tests -k python

PYTEST_ADDOPTS='-k python --save=by-variable.txt' passes 1
PYTEST_PLUGINS=extra PYTEST_ADDOPTS='-o pythonpath=tests' exits 1 ./gpu-tests -k python
ends_with '0 passed, 1 failed, 0 skipped'
echo mine >input.txt
passes 1 -k python --load input.txt --save xml:out/copy.txt
passes 1 -k python --load=tests/input.txt --save=tests/stale.txt
mkdir below && (cd below && exits 0 ../gpu-tests -k python -- --save ../up.txt)
exits 0 ./gpu-tests --exec pytest -k python --save by-exec.txt
prints '1 passed, 2 deselected'
same "$(cat by-variable.txt out/copy.txt tests/stale.txt up.txt by-exec.txt | xargs)" 'saved mine packed saved saved'
absent tests/input.txt
# The caller's folders never take the place of what the tests use.
write cuda/thesis.txt mine
write tests/data/a.txt mine
passes 1 -k python --backend cuda --load=tests/data
mentions warning tests/data
exits 0 ./gpu-tests --exec pytest tests/test_a.py::test_known_bug
prints '1 xfailed in'
exits 0 ./gpu-tests --exec pygmentize -V

exits 0 ./gpu-tests -k known_bug --json report.json
lacks 'not a pass'
exits 0 kpack merge report.json
exits 5 ./gpu-tests -k never_run

# In place, this python3 was not the environment's.
write other/test_a.py 'import shutil' 'def test_a(): assert shutil.which("python3") == "/usr/bin/python3"'
PATH=/usr/bin:$KPACK_BUILD/bin pack other --python "$pythons/plugins"
PATH=/usr/bin exits 0 ./gpu-tests
