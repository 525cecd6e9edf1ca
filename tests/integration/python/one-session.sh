#!/usr/bin/env bash
# However many processes run the cases, the properties, warnings and coverage are those of one pytest run.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
write project/pytest.ini '[pytest]' 'pythonpath = src'
write project/src/signs.py 'import warnings' 'warnings.warn("at import")' 'def sign(x):' '  if x < 0:' '    return -1' '  if x == 0:' '    return 0' '  return 1'
write project/tests/test_a.py <<'END'
import pytest, signs, warnings
@pytest.mark.parametrize("x", [-1, 0, 1])
def test_sign(x, record_property):
    record_property("x", x)
    warnings.warn("in a case")
    assert signs.sign(x) == x
END
(cd project && pack tests -o ../gpu-tests)
mv project away
for flags in -j1 -j3 --isolate; do
  passes 3 "$flags" --cov=signs --cov-fail-under=100 --cov-report=term --cov-report=xml --json report.json
  same "$(grep -c TOTAL "$out")" 1
  mentions src/signs.py 100%
  same "$(xmllint --xpath 'string(/coverage/@line-rate)' coverage.xml)" 1
  same "$(report '.test_warnings[].tests | length')" '0 3'
  same "$(grep -c 'UserWarning: at import' "$out")" 1
  same "$(report '[.tests[].properties[].value] | sort[]')" '-1 0 1'
  rm coverage.xml .coverage
done
exits 1 ./gpu-tests -j2 -k 'not 0' --cov=signs --cov-fail-under=100 --disable-warnings
mentions coverage '87.50%' 'at least 100'
lacks UserWarning
passes 1 -k 0 --cov=signs --cov-append --cov-fail-under=100

# Coverage's settings count, and so does a module that no test imports. Other reports stay whole.
mv away project
write project/pytest.ini '[pytest]' 'pythonpath = src' 'addopts = --cov=src --cov-report=json:by-settings.json'
write project/.coveragerc '[run]' 'concurrency = multiprocessing' '[report]' 'fail_under = 90'
write project/src/unused.py 'x = 1' 'y = 2'
write project/src/twice.py 'def twice(x):' '  return 2 * x'
write project/more/test_b.py 'import multiprocessing, twice' 'def test_b():' '  child = multiprocessing.Process(target=twice.twice, args=[1])' '  child.start()' '  child.join()'
(cd project && exits 1 pytest -q tests more && mv by-settings.json ../in-place.json && pack tests more -o ../gpu-tests)
mv project away
PYTEST_ADDOPTS=--junitxml=report.xml exits 1 ./gpu-tests
ends_with '4 passed, 1 failed, 0 skipped'
same "$(query '.files[].summary.covered_lines' by-settings.json)" '8 2 0'
same "$(query .totals.percent_covered by-settings.json)" "$(query .totals.percent_covered in-place.json)"
same "$(xpath 'count(//testcase) > 0')" true
