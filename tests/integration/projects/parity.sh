#!/usr/bin/env bash
# scripts/parity passes a faithful bundle, and fails one that differs with good data or with bad.
source "$(dirname "$0")/../../support/python.sh"

need python3 strace
need_hosts glibc-2.17 glibc-2.41
parity() { KPACK_NO_BUILD=1 TMPDIR=$scratch "$root/scripts/parity" "$@"; }

lists src <<'END'
add_test(NAME reads COMMAND ${CMAKE_SOURCE_DIR}/reads ${CMAKE_SOURCE_DIR}/input)
add_test(NAME fails COMMAND ${CMAKE_SOURCE_DIR}/reads missing)
add_test(NAME skips COMMAND ${CMAKE_SOURCE_DIR}/reads missing)
set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 2)
END
program src/reads 'int main(int count, char** words) {
  FILE* file = fopen(words[1], "r");
  return file ? fgetc(file) != 0x37 : 2;
}'
printf 7 >src/input
echo 'no test reads this' >src/unread
build

exits 0 parity build
prints '| no | 1 / 1 / 1 | 0 | 0 | 0 | 1 / 1 / 1 |'
same "$(cat src/input)" 7

# This kpack always hands out the bundle of the good data, so only the corruption can show it up.
pack build
script stale/bin/kpack "cp '$PWD/gpu-tests' gpu-tests"
KPACK_BUILD=$PWD/stale exits 0 parity build --sample 0
KPACK_BUILD=$PWD/stale exits 1 parity build
prints 'reads: failed in place, passed on glibc-2.17'
prints '| 1 / 1 / 1 | 1 | 1 | 0 | 1 / 1 / 0 |'

# In a folder, GoogleTest's cases count one by one. The script fails only in the hosts' home.
gtest tests/cases_test A.Passes 'A.Fails fail'
# shellcheck disable=SC2016
script tests/home_test '[ "$HOME" != /home/lab ]'
unset TRACE
exits 1 parity tests --sample 0
prints 'home_test: passed in place, failed on glibc-2.41'
prints '| 2 / 1 / 0 | 1 | 1 | 0 |'

# A pytest suite is judged by its own pytest, which goes on after a case that ends the process.
use_python usual
write project/pytest.ini '[pytest]'
write project/tests/input 7
write project/tests/test_broken.py 'raise RuntimeError'
write project/tests/test_cases.py <<'EOF'
import os, pathlib, pytest
def test_ends(): os._exit(0)
def test_reads(): assert pathlib.Path(__file__).with_name("input").read_text() == "7\n"
def test_errs(no_such_fixture): pass
@pytest.mark.xfail
def test_xfails(): assert False
EOF
exits 0 parity project/tests
prints '| no | 1 / 3 / 1 | 0 | 0 | 0 | 1 / 1 / 1 |'

write project/tests/test_home.py 'import os' 'def test_home(): assert os.environ["HOME"] != "/home/lab"'
exits 1 parity project/tests --sample 0
prints 'test_home.py::test_home: passed in place, failed on glibc-2.17'
