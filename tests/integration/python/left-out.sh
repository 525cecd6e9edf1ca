#!/usr/bin/env bash
# pytest's look at the folders around the tests is no miss, and a test's own is.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
for folder in docs tools/bin tests-old; do write "$folder/a.txt" text; done
write env/pyvenv.cfg 'home = /usr/bin'
write tests/env/pyvenv.cfg 'home = /usr/bin'
write pytest.ini '[pytest]'
write setup.cfg '[metadata]'
write tests/test_a.py <<'END'
import os, pathlib, pytest
def test_paths():
    assert os.path.relpath(__file__) == "tests/test_a.py"
def test_reads():
    if not (pathlib.Path(__file__).parent.parent / "docs" / "a.txt").exists():
        pytest.skip()
def test_after():
    pass
END
git init -q
git add docs setup.cfg
pack tests
exits 1 ./gpu-tests -v
same "$(outcomes)" 'test_after=PASSED test_paths=PASSED test_reads=FAILED'
mentions test_reads docs/a.txt 'left out'
pack tests --data docs --check
prints '3 cases had the same outcome'
