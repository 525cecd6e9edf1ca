#!/usr/bin/env bash
# The caller gets the reports that pytest's settings name, and loses no file.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
write project/pytest.ini '[pytest]' log_file=run.log
write project/.coveragerc '[xml]' output=reports/cov.xml '[html]' 'directory = reports/html'
write project/tests/conftest.py 'def pytest_addoption(parser): parser.addoption("--data-dir")'
write project/tests/test_a.py <<'END'
import pytest
@pytest.mark.parametrize("n", range(4))
def test_a(n, tmp_path, worker_id): assert worker_id == "master" or tmp_path.parent.name == "popen-" + worker_id
END
write project/tests/data/ahead.txt packed
touch -d '+3 hours' project/tests/data/ahead.txt # As on a target whose clock is behind.
mkdir elsewhere
(cd project && pack tests -o ../elsewhere/gpu-tests)
mv project away
cd elsewhere || exit

write tests/data/ahead.txt mine
passes 4 --data-dir=tests/data
same "$(<tests/data/ahead.txt)" mine
exits 0 ./gpu-tests --data-dir=.
same "$(grep -c "for yours, write $PWD" "$err")" 1

exits 4 ./gpu-tests --basetemp="$PWD"
prints 'would delete your folder'
write temporary/stale.json ''
passes 4 -j2 --basetemp=temporary
exits 1 test -e temporary/stale.json
same "$(find temporary -mindepth 2 -type d | wc -l)" 4

COVERAGE_FILE=.coverage.gpu passes 4 --cov --cov-fail-under=100 --cov-report={term,xml,html,markdown}
lacks kpack_plugin
exits 0 ls run.log .coverage.gpu reports/cov.xml reports/html/index.html coverage.md

need_hosts glibc-2.28
exits 0 on_host glibc-2.28 --remount-ro /w -- ./gpu-tests

write ci.ini '[pytest]' 'addopts = -k 0'
passes 1 -c ci.ini
