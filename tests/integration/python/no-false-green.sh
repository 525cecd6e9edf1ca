#!/usr/bin/env bash
# Retries, workers and scripts beside a suite do not hide what pytest would show.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
again() { rm -rf tests && write tests/test_a.py; }

again <<'END'
import pytest
@pytest.mark.parametrize("case", [[name] for name in {"a", "b", "c", "d", "e", "f", "g", "h"}])
def test_of_a_set(case): assert case != ["a"]
END
pack tests
for _ in 1 2 3; do
  exits 1 ./gpu-tests -j 2 --retries 2
  ends_with '7 passed, 1 failed, 0 skipped'
done

again <<'END'
import pytest
live = []
@pytest.fixture(scope="session", autouse=True)
def no_leak():
    yield
    assert not live
def test_leaks(): live.append(1)
def test_last(): pass
END
pack tests
exits 1 ./gpu-tests --retries 1

again <<'END'
import os
def test_leaks(): open("leak", "w")
def test_flaky():
    os.path.exists("second") or open("second", "w").fail()
END
write tests/conftest.py 'import os' 'def pytest_sessionfinish(session):' '  if os.path.exists("leak"): os.remove("leak"); session.exitstatus = 1'
pack tests
exits 1 ./gpu-tests --retries 1

again <<'END'
import pytest
ran = []
def test_first(): ran.append(1)
def test_second(): assert 0 if ran else pytest.skip()
END
pack tests
exits 1 ./gpu-tests -n 2 --dist loadfile

again <<<'def test_a(): pass'
write tests/test_script.py '#!/usr/bin/env python3' 'raise SystemExit(1)'
write tests/test_both.py '#!/usr/bin/env python3' 'def test_b(): assert 0' 'if __name__ == "__main__": print()'
chmod +x tests/test_{script,both}.py
pack tests
exits 1 ./gpu-tests --json report.json
same "$(results)" 'test_a.py::test_a=passed test_both.py::test_b=failed test_both.py=passed test_script.py=failed'

rm -r tests
script tests/test_shell.sh true
write pytest.ini '[pytest]' 'python_files = check_*.py' 'python_functions = check_*'
write tests/check_a.py 'def check_a(): assert 0'
pack tests
exits 1 ./gpu-tests
