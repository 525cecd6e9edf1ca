#!/usr/bin/env bash
# Which folders are taken for Automake trees, and which of their tests come. Asking changes nothing.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/automake.sh"

am src <<'END'
SUBDIRS = tests sub recipes by_hand
TESTS = top flat/inner
END
am src/tests <<<$'TESTS = one\ncheck-local: ; touch ran; false'
am src/recipes <<<'check-local: ; touch ran'
am src/unlisted <<<'TESTS = hidden'
am src/ruled <<<$'TESTS = own\nown.log: ; touch ran'
am src/sub <<<'TESTS = below'
for name in top flat/inner tests/one unlisted/hidden sub/below; do script "src/$name" true; done
mkdir src/by_hand
printf 'all:\ncheck:\n\ttouch ran\n' >src/by_hand/Makefile.in
generate src/sub
generate src 'AC_CONFIG_SUBDIRS([sub])' 'AC_CONFIG_FILES([by_hand/Makefile])'
refused 1 'not configured' --tests src
configure
mkdir build/flat

takes() {
  pack "${@:2}" -m 'not recipe'
  exits 0 ./gpu-tests -v
  same "$(outcomes | sed 's/=PASSED//g')" "$1"
}

# Make would run configure again, even in a dry run.
sleep 0.1
touch src/tests/Makefile.am src/configure.ac
before=$(fingerprint src build)
# `make check` fails in tests/check-local, so a bundle without the recipes must be asked for.
refused 1 'check-local in build/tests/Makefile' --tests build
refused 1 'check-local in build/recipes/Makefile' --tests build -k 'not tests/'
refused 1 'check in build/by_hand/Makefile' --tests build -k 'not check-local'
pack build -m 'not recipe'
same "$(kpack inspect --json gpu-tests | jq -r .part)" "-m 'not recipe'"
mentions warning 'out of date' src/tests/Makefile.am
same "$(fingerprint src build)" "$before"

takes 'flat/inner sub/below tests/one top' build
takes tests/one build/tests
takes flat/inner build/flat
takes sub/below build/sub
takes unlisted/hidden build/unlisted
takes 'sub/below tests/one' build/tests build/sub
takes tests/one src/tests
mv build elsewhere
takes 'flat/inner sub/below tests/one top' src --build-dir elsewhere
mv elsewhere build
refused 1 recipes/check-local --tests build/recipes
refused 1 own.log --tests build/ruled

mkdir build/python
echo 'def test_it(): pass' >build/python/test_it.py
pack build/python --python /usr/bin/python3 --dry-run
prints 'folder of pytest tests'

script build/tests/plain_test true
pack build/tests --plain
lacks Automake
passes 1
