#!/usr/bin/env bash
# A source folder is built or its tree is found, and CMake's and pytest's folders stay theirs.
source "$(dirname "$0")/../../support/meson.sh"

write src/tests/level.c 'int main(void) { return LEVEL != 2; }'
write src/meson_options.txt "option('level', type: 'integer', value: 1)"
write src/tests/meson.build "test('level', executable('level', 'level.c', build_by_default: false," \
  "  c_args: '-DLEVEL=@0@'.format(get_option('level'))))"
meson_build src c <<<"subdir('tests')"

# The newest Meson builds what only a test needs when the test is about to run.
use_python backends
refused 4 'must be built first' --tests src --dry-run
pack src
mentions 'a source folder' kpack-build/src.meson '1 Meson test'
exits 1 ./gpu-tests
pack src -D level=2
passes 1
rm -r kpack-build

# This tree is another Meson's than the one on PATH.
set_up -Dlevel=2
pack src/tests
mentions 'built in build'
pack build/tests --depfile deps
mentions 'part of the Meson build tree'
passes 1
grep -q src/tests/meson.build deps
absent kpack-build
write src/tests/level.c 'int main(void) { return 1; }'
pack build
mentions 'out of date' level.c
pack build --target level
exits 1 ./gpu-tests
refused 4 '--preset is for CMake' --tests build --preset any

lists src <<<'add_test(NAME of_cmake COMMAND true)'
pack src
prints '1 Meson test'
exits 0 cmake -S src -B for-cmake
pack src
prints '1 CTest test'
pack src --build-dir build
prints '1 Meson test'
rm -r build for-cmake
pack src
prints '1 CTest test'

rm -r src/CMakeLists.txt kpack-build
use_python usual
write src/pyproject.toml '[build-system]' 'build-backend = "mesonpy"'
write src/tests/test_a.py 'def test_a(): pass'
pack src/tests --python host --dry-run
mentions 'a folder of pytest tests'
absent kpack-build
