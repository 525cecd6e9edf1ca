#!/usr/bin/env bash
# A program may join the folder above the --tests paths with a plugin's path.
source "$(dirname "$0")/../../support/lib.sh"

answering build/plugins/libplugin.so 7
program build/bin/a_test "int main(int count, char** words) {
  char path[4096];
  sprintf(path, \"%s/%s\", count > 9 ? words[1] : \"$PWD/build\", \"plugins/../plugins/./libplugin.so\");
  return !dlopen(path, RTLD_NOW);
}"
script build/plugins/b_test true
pack build/bin build/plugins
rm -r build
passes 2
