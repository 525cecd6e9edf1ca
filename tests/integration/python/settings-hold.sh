#!/usr/bin/env bash
# A run that pytest's settings, flags or hooks make fail in place fails from a bundle too.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
# both_fail ARGUMENT...
both_fail() {
  if pytest -q -p no:cacheprovider "$@" >/dev/null 2>&1; then die "pytest $* passes in place"; fi
  exits 1 ./gpu-tests "$@"
}

write pytest.ini '[pytest]' markers=slow 'addopts=--strict-markers -m "not slow" -k "not huge"'
write tests/test_a.py <<'END'
import pytest, warnings
warnings.warn("at import")
@pytest.mark.parametrize("n", range(4))
def test_warns(n): warnings.warn(f"number {n}")
@pytest.mark.slow
def test_slow(): assert 0
def test_huge(): assert 0
END
write tests/check_b.py 'def test_b(): assert 0'
write tests/check_c.py 'import pytest' '@pytest.mark.unregistered' 'def test_c(): pass'
pack tests
passes 4
both_fail -m ''
prints test_slow
both_fail -k ''
prints test_huge
both_fail -- tests/check_b.py
ends_with '0 passed, 1 failed, 0 skipped'
PYTEST_ADDOPTS=tests/check_b.py both_fail
both_fail -m unregistered -- tests/check_c.py
both_fail -m 'slwo or not slow'
prints slwo
for workers in -n0 -n2; do
  passes 4 "$workers" --max-warnings=5
  both_fail "$workers" --max-warnings=4
done
prints 'gave 5 warnings'

write tests/conftest.py <<'END'
def pytest_runtestloop(session):
    for item in [] if session.config.option.collectonly else session.items * 2:
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
    return True
END
write tests/test_a.py 'runs = []' 'def test_once(): runs.append(1); assert len(runs) == 1'
pack tests
both_fail
prints 'test_once failed when it ran again'

# Each suite has its own limit for coverage, and its own reports.
for suite in a b; do
  write "$suite/m$suite.py" 'def f(x):' '  if x:' '    return 1' '  return 0'
  write "$suite/tests/test_$suite.py" "import m$suite" "def test_$suite(): m$suite.f(1)"
done
write a/pytest.ini '[pytest]' pythonpath=. 'addopts=--cov=ma --cov-fail-under=100 --cov-report=xml:a.xml'
write b/pytest.ini '[pytest]' pythonpath=. 'addopts=--cov=mb'
pack a/tests b/tests
exits 4 ./gpu-tests -- a/tests/test_a.py
prints 'give it as an id'
exits 1 ./gpu-tests --cov-report=term --cov-report=json
same "$(query '.files | keys[]' coverage.json)" 'a/ma.py b/mb.py'
mentions 'of ma is 75.00%' 'at least 100'
prints mb.py
same "$(xmllint --xpath 'string(/coverage/@line-rate)' a.xml)" 0.75

# An older pytest has no --max-warnings, so a project may have its own.
use_python 3.8
write old/conftest.py 'def pytest_addoption(parser): parser.addoption("--max-warnings")'
write old/test_a.py 'def test_a(): pass'
cd old || exit
write pytest.ini '[pytest]'
pack .
passes 1
