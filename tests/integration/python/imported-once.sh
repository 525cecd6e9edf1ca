#!/usr/bin/env bash
# The process that lists the cases also runs them, so a selection imports the tests only once.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
write tests/test_a.py <<'END'
import os, pytest
print("imported", os.getpid(), file=open(os.environ["TRACE"], "a"))
@pytest.mark.parametrize("n", range(8))
def test_a(n): assert n != 7 or not os.environ.get("CRASH") or os.abort()
END
write tests/conftest.py 'import os' 'def pytest_unconfigure(): open(os.environ["TRACE"] + ".ended", "w")'
gtest tests/native_test 'A.B pass'
pack tests
imports() { grep -c imported "$TRACE" && rm "$TRACE" "$TRACE.ended"; }
for flags in '-k 3' '-m pytest' 'test_a.py::test_a[2]' '--shard 1/2' '--shard 2/2' '--deselect test_a.py::test_a[2]' --shuffle=1 --tb=short; do
  read -ra words <<<"$flags"
  exits 0 ./gpu-tests "${words[@]}"
  same "$flags $(imports)" "$flags 1"
done
# A process that is not needed after its list ends as pytest does.
passes 1 -k native
same "$(imports)" 1
CRASH=1 exits 1 ./gpu-tests -v -k '6 or 7'
same "$(outcomes)" 'test_a[6]=PASSED test_a[7]=CRASHED'
rm "$TRACE"
passes 2 -k '1 or 2' --wrapper env
same "$(imports)" 2
