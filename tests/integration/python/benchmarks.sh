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
exits 4 ./gpu-tests -j2 --benchmark-json="$PWD/own.json"
mentions error --benchmark-json

# One cold round among many hides no slowdown.
write tests/test_a.py <<'END'
import itertools, os, pytest
TICKS = itertools.accumulate(itertools.chain([0, 500], itertools.cycle([0, int(os.environ.get("TIME", 1))])))
@pytest.mark.benchmark(timer=lambda: next(TICKS))
def test_speed(benchmark):
    benchmark.extra_info = None
    benchmark.pedantic(lambda: None, rounds=20)
END
pack tests
passes 1 --json before.json
TIME=2 passes 1 --json now.json
exits 1 kpack merge now.json --baseline before.json --fail-slower 10%
prints '100.0% slower'
