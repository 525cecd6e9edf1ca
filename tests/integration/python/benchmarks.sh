#!/usr/bin/env bash
# pytest-benchmark's measurements become figures, even under -j, and its own flags still work.
source "$(dirname "$0")/../../support/python.sh"

use_python benchmark
write tests/test_a.py <<'END'
import itertools, os, pytest
TICKS = itertools.accumulate(itertools.cycle([0, 1, 0, 2, 0, 6]))
@pytest.mark.benchmark(timer=lambda: next(TICKS))
def test_speed(benchmark):
    benchmark.extra_info.update(size=7, kind="text", flag=True, bad=float("nan"))
    benchmark.pedantic(lambda: None, rounds=3)
def test_plain():
    assert os.environ.get("PYTEST_XDIST_WORKER", "gw").startswith("gw")
END
pack tests
figures() { report '[.tests[] | .figures[]? | "\(.name)=\(.value)\(.unit)/\(.samples)/\(.better)"] | join(" ")'; }
measured='time=2s/3/lower size=7/1/null'

for flag in -j1 -j2; do
  passes 2 $flag --json report.json
  same "$(figures)" "$measured"
  exits 0 ./gpu-tests $flag --json report.json --benchmark-only
  ends_with '1 passed, 0 failed, 1 skipped'
  same "$(figures)" "$measured"
done
passes 2 --json report.json --benchmark-disable
same "$(figures)" ''
exits 0 ./gpu-tests --benchmark-skip
ends_with '1 passed, 0 failed, 1 skipped'
