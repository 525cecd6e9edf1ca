#!/usr/bin/env bash
# A tree of kpack's is built again, and a user's own gets a warning.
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
prints 'may be out of date, as src/a.c changed'
refused 1 'build is not built as Release' --tests build --configuration Release
