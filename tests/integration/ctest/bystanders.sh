#!/usr/bin/env bash
# A program in the project that cannot start does not stop the pack, unless a test runs it.
source "$(dirname "$0")/../../support/project.sh"

lists src <<'END'
add_test(NAME passes COMMAND sh -c true)
if(RUN_IT)
  add_test(NAME broken COMMAND ${PROJECT_SOURCE_DIR}/downloaded)
endif()
END
answering lib/libgone.so 1
asking src/downloaded 1 lib/libgone.so
build
pack build
prints 'src/downloaded needs libgone.so'
passes 1

build -DRUN_IT=ON
rm gpu-tests
refused 1 'src/downloaded needs libgone.so' --tests build
