#!/usr/bin/env bash
# No test is lost when a bundle mixes build stages, built programs and loose sources.
source "$(dirname "$0")/../../support/project.sh"

source_file() { mkdir -p "$(dirname "$1")" && printf '%s\n' "${@:2}" >"$1"; }
source_file a/tests/one.c '#include "part.c"' 'int main' '(void) { return part(); }'
source_file a/tests/part.c 'int part(void) { return 0; }'
source_file b/tests/two.c 'int main(void) { return 0; }'
source_file b/tests/three.c 'int main(void) { return 0; }'
echo '# The tests are not built here.' | lists b
pack a/tests b/tests
passes 3

pack b/tests --build-dir out
rm b/tests/three.c
pack b/tests --build-dir out
passes 1

script b/tests/test_setup.sh true
pack b/tests
mentions warning 'not built' ': two.c'
pack b/tests --build
same "$(inspect '.suites[].id')" two

echo 'add_test(NAME staged COMMAND false)' | lists src
printf '%s\n' 'format = 1' '[[stage]]' 'source = "src"' '[[suite]]' 'program = "b/tests/test_setup.sh"' 'labels = ["own"]' >kpack.toml
exits 0 kpack bundle
same "$(inspect '.suites[].id')" 'staged b/tests/test_setup.sh'
exits 1 kpack bundle --target none
pack b/tests
passes 1 -m own

printf '%s\n' 'format = 1' '[[suite]]' 'sources = ["a/tests/one.c"]' '[[suite]]' 'sources = ["b/tests/two.c"]' 'name = "one"' >kpack.toml
exits 1 kpack validate
mentions second 'named one'
