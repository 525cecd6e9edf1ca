#!/usr/bin/env bash
# After a source changes, kpack rebuilds a tree that it made itself, and warns about a tree that the user made.
source "$(dirname "$0")/../../support/project.sh"

lists src C <<'END'
add_executable(a a.c)
add_test(NAME a COMMAND a)
END
change() { sleep 0.05 && echo "int main(void) { return $1; }" >src/a.c; }
change 0
pack src
passes 1
change 1
pack src
exits 1 ./gpu-tests

build -DCMAKE_BUILD_TYPE=Debug
pack build
lacks 'out of date'
change 0
pack build
mentions 'out of date' src/a.c
refused 1 Release --tests build --configuration Release
mentions 'not built' Release
