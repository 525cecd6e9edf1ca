#!/usr/bin/env bash
# Scripts and CTest tests that Python drives get the packed interpreter.
source "$(dirname "$0")/../../support/python.sh"

use_python usual
need_hosts glibc-2.17
write tests/test_script.py '#!/usr/bin/env -S python3 -B' 'import numpy, subprocess, sys' 'assert sys.dont_write_bytecode' 'subprocess.run(["./helper"], check=True)'
write tests/helper '#!/usr/bin/python3' 'import numpy'
chmod +x tests/*
pack tests
same "$(inspect '.suites[].id, (.host_needs | length)')" 'test_script.py 0'
exits 0 on_host glibc-2.17 ./gpu-tests
exits 0 on_host glibc-2.17 --setenv KPACK_CACHE_DIR "/w/$(printf 'long%.0s' {1..60})" -- ./gpu-tests
exits 0 on_host glibc-2.17 ./gpu-tests --exec python -c 'import numpy'
pack tests --python host
exits 3 on_host glibc-2.17 ./gpu-tests

lists src <<'END'
find_program(PYTHON python3)
find_program(PYTEST pytest)
add_test(NAME script COMMAND ${PYTHON} ${PROJECT_SOURCE_DIR}/drive.py)
set_tests_properties(script PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/lib)
add_test(NAME wrapped COMMAND ${CMAKE_COMMAND} -E env A=1 python3 -c "import numpy")
add_test(NAME module COMMAND ${PYTHON} -m pytest ${PROJECT_SOURCE_DIR}/checks)
add_test(NAME tool COMMAND ${PYTEST} ${PROJECT_SOURCE_DIR}/checks/test_a.py)
END
write src/drive.py 'import shared'
write src/lib/shared.py 'import numpy'
write src/checks/test_a.py 'def test_a(): pass'
build
pack build
lacks warning
exits 0 on_host glibc-2.17 --setenv PYTHONHOME /none -- ./gpu-tests
ends_with '4 passed, 0 failed, 0 skipped'
