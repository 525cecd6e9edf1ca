#!/usr/bin/env bash
# A program that a test starts through a wrapper must have been built, and a path outside the project gets a warning.
source "$(dirname "$0")/../../support/project.sh"

lists src C <<'END'
add_executable(helper main.c)
set_target_properties(helper PROPERTIES OUTPUT_NAME other)
add_test(NAME wrapped COMMAND ${CMAKE_COMMAND} -E env A=1 $<TARGET_FILE:helper> ${PROJECT_BINARY_DIR}/output)
add_test(NAME leaves COMMAND sh -c "cat ${PROJECT_SOURCE_DIR}/../outside.txt >/dev/null")
add_test(NAME names COMMAND cat ${PROJECT_SOURCE_DIR}/../outside.txt)
END
echo 'int main(void) { return 0; }' >src/main.c
touch outside.txt
for GENERATOR in Ninja 'Unix Makefiles'; do
  rm -rf build
  build
  pack build
  mentions 'cannot relocate' 'leaves, names' outside.txt
  rm build/other
  refused 1 '--target helper' --tests build
done
