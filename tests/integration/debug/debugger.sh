#!/usr/bin/env bash
# --debugger gives a test the arguments, variables and folder of a run, and keeps them from gdb.
source "$(dirname "$0")/../../support/project.sh"

need gdb cmake ninja
mkdir -p src/data
echo 'the input' >src/data/input
cat >src/show.c <<'END'
#include <stdio.h>
#include <string.h>
#include <unistd.h>
extern char** environ;
int main(int argc, char** argv) {
  char text[4096];
  for (int i = 0; i < argc; ++i) printf("@argument <%s>\n", argv[i]); /* The first line. */
  for (char** each = environ; *each; ++each) {
    if (!strstr(*each, "KPACK_") && !strstr(*each, "LD_PRELOAD")) printf("@variable %s\n", *each);
  }
  printf("@folder %s\n", getcwd(text, sizeof text));
  printf("@read %s", fgets(text, sizeof text, fopen(INPUT, "r")));
}
END
cat >src/picky.c <<'END'
#include <stdio.h>
#include <string.h>
#include <unistd.h>
__attribute__((constructor)) static void check(int argc, char** argv) {
  if (!strstr(argv[0], "/show")) _exit(99);
  puts("@preloaded");
}
END
lists src C <<'END'
add_executable(show show.c)
add_library(picky SHARED picky.c)
target_compile_definitions(show PRIVATE INPUT="${PROJECT_SOURCE_DIR}/data/input")
add_test(NAME show.all COMMAND show "two words" [[it's "$HOME" * \ `id`]] "" "a\n@b" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/data)
set_tests_properties(show.all PROPERTIES ENVIRONMENT_MODIFICATION UNWANTED=unset:
  ENVIRONMENT "LD_PRELOAD=$<TARGET_FILE:picky>;PYTHONHOME=/nowhere;MODE= 'a' b;odd.name=1")
END
build -DCMAKE_BUILD_TYPE=Debug
pack build
hide_project

bundle() { env -i PATH="$PATH" UNWANTED=1 SHELL=/bin/false KPACK_CACHE_DIR="$scratch/a \"cache\"" ./gpu-tests "$@"; }
exits 0 bundle -s show.all
prints '@preloaded'
prints '@read the input'
in_run=$(grep ^@ "$out")
exits 0 bundle --debugger show.all -- -nx -batch -ex 'break main' -ex run -ex continue
same "$(grep ^@ "$out")" "$in_run"
prints '/* The first line. */'

# What the user sets inside gdb wins.
exits 0 bundle --debugger show.all -- -nx -batch -ex 'set environment MODE=slow' -ex 'run other'
same "$(grep ' MODE=\|^@argument' "$out" | xargs -d '\n')" "@argument <$PWD/build/show> @argument <other> @variable MODE=slow"
exits 7 bundle --debugger show.all -- -nx -batch -ex 'quit 7'
