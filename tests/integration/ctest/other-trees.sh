#!/usr/bin/env bash
# A build tree on the way to the packed one stays behind. Data that resembles a build's files comes.
source "$(dirname "$0")/../../support/project.sh"

lists src <<'END'
add_test(NAME flags COMMAND ${PROJECT_SOURCE_DIR}/flags)
add_test(NAME cases COMMAND sh -c "! grep -r wrong ." WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/cases)
END
script src/flags 'grep -q Install cmake_install.cmake'
for marker in CMakeCache.txt pyvenv.cfg CACHEDIR.TAG; do install -D -m 644 <(echo wrong) "src/cases/$marker.d/$marker"; done
exits 0 cmake -S src -B src/build
exits 0 cmake -S src -B src/build/debug
pack src/build/debug
same "$(inspect '[.files[] | select(.size).path | select(test("root/build|[.]d/"))] | sort[]')" \
  'root/build/debug/cmake_install.cmake root/cases/CACHEDIR.TAG.d/CACHEDIR.TAG root/cases/CMakeCache.txt.d/CMakeCache.txt root/cases/pyvenv.cfg.d/pyvenv.cfg'
rm -r src
exits 1 ./gpu-tests -v
same "$(plain_outcomes)" 'cases=FAILED flags=PASSED'

# kpack's own build tree lies among loose sources.
mkdir loose
cd loose || exit
echo 'int main(void) { return 0; }' >one.c
pack .
cp gpu-tests ../first
pack .
cmp ../first gpu-tests
same "$(inspect '[.files[] | select(.size).path | select(startswith("root/"))] | sort[]')" 'root/one root/one.c'
