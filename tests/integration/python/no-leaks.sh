#!/usr/bin/env bash
# The host's Python settings do not affect the packed Python, but reach the host's Python unchanged when a test starts
# it.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
write host/shadow.py 'x = 1'
write host/sitecustomize.py 'import os' 'os.environ["CUSTOMISED"] = "1"'
write home/pytest.ini '[pytest]' 'addopts = --bad'
write home/conftest.py 'assert 0'
write "$(HOME=$PWD/home /usr/bin/python3 -m site --user-site)/of_user.py" 'x = 1'
write tests/test_a.py <<'END'
import importlib.util, json, multiprocessing, os, subprocess, sys

def run(*words, **variables):
    return subprocess.check_output(words, env={**os.environ, **variables}, text=True).strip()
def finds(name): return importlib.util.find_spec(name) is not None

def test_nothing_comes_in():
    assert not sys.flags.optimize and "CUSTOMISED" not in os.environ
    assert not any(map(finds, ["shadow", "of_user"]))
def test_nor_into_a_child():
    assert run(sys.executable, "-c", "import sys, pytest; print(sys.flags.optimize)") == "0"
def test_what_a_test_sets_holds(tmp_path):
    (tmp_path / "mine.py").touch()
    code = "import mine, importlib.util as u; print(u.find_spec('shadow'))"
    assert run(sys.executable, "-c", code, PYTHONPATH=f"{tmp_path}:{os.environ['PYTHONPATH']}".replace("host", "none")) == "None"
def test_nothing_goes_out():
    seen = json.loads(run("/usr/bin/python3", "-c", "import json, os, shadow, of_user; print(json.dumps(dict(os.environ)))"))
    for name, value in json.loads(os.environ["EXPECTED"]).items():
        assert seen.get(name) == value, name
    assert seen["PATH"].split(":")[1:] == ["/usr/bin", "/bin"]
def test_with_no_variables():
    subprocess.run([sys.executable, "-c", "import pytest"], env={}, check=True)
def test_multiprocessing():
    for method in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert pool.apply(finds, ["pytest"])
END
pack tests
variables=(PYTHONPATH="$PWD/host" PYTHONOPTIMIZE=1 PYTHONHOME=/usr ROCM_PATH=/opt/rocm PATH=/usr/bin:/bin)
expected=$(env -i "${variables[@]}" /usr/bin/jq -n 'env + {LD_LIBRARY_PATH: null, VIRTUAL_ENV: null} | del(.PATH)')
exits 0 env -i "${variables[@]}" HOME="$PWD/home" EXPECTED="$expected" ./gpu-tests
ends_with '6 passed, 0 failed, 0 skipped'
