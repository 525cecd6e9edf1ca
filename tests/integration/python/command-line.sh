#!/usr/bin/env bash
# Ids, -k, -m, -x and a conftest's own options work as under pytest, beside a native suite.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
gtest tests/native_test 'Gemm.Small pass'
write tests/pytest.ini '[pytest]' 'addopts = -m "not slow" -n 2 --strict-markers' 'markers =' '  slow' '  gpu'
write tests/conftest.py 'def pytest_addoption(parser):' '  parser.addoption("--size", default="1")' '  parser.addoption("--wrong", action="store_true")'
write tests/sub/test_transpose.py <<'END'
import pytest
@pytest.mark.parametrize("n", [1, 2])
def test_small(n, pytestconfig): assert not pytestconfig.getoption("wrong")
@pytest.mark.slow
def test_large(): pass
@pytest.mark.gpu
def test_size(pytestconfig): assert pytestconfig.getoption("size") == "1"
END
pack tests
file=sub/test_transpose.py
exits 0 ./gpu-tests --collect-only
same "$(xargs <"$out")" "$file::test_small[1] $file::test_small[2] $file::test_size native_test::Gemm.Small"
passes 4 --junit report.xml
same "$(xpath 'count(//testsuite)')" 2
passes 3 -v -k transpose -x
passes 3 -k small
passes 1 -k gpu
passes 1 -m slow
passes 3 -m 'not gpu and pytest'
passes 1 -m gtest
passes 2 "$file::test_small"
passes 1 "tests/$file::test_small[2]"
passes 3 sub
passes 3 tests/sub/
passes 4 tests/
exits 4 ./gpu-tests --fixtures
passes 2 --deselect "$file::test_small"
exits 4 ./gpu-tests "$file::test_smal"
mentions 'hint: ' "$file::test_small"
exits 5 ./gpu-tests -k nothing

exits 1 ./gpu-tests --size 2 --tb short -ra
ends_with '3 passed, 1 failed, 0 skipped'
prints "./gpu-tests $file::test_size --size 2"
passes 1 --last-failed
exits 1 ./gpu-tests --wrong "$file" -x
ends_with '0 passed, 1 failed, 0 skipped, 2 not run'
exits 4 ./gpu-tests --sise=2
prints 'unrecognized arguments: --sise=2'
exits 4 ./gpu-tests native_test --wrong

echo "$file::test_small[1] # flaky" >skips
exits 0 ./gpu-tests --skip-file skips
ends_with '3 passed, 0 failed, 1 skipped'
for shard in 1 2 3; do ./gpu-tests --list --shard "$shard/3"; done | sort >shards
./gpu-tests --list | sort | cmp - shards
passes 4 --shuffle=3 --repeat 2
passes 4 --isolate
