#!/usr/bin/env bash
# Two programs that need different libraries of the same name each get their own, even as parent and child.
source "$(dirname "$0")/../../support/lib.sh"

for n in 1 2; do answering "lib$n/libanswer.so" "$n"; done
asking tests/child_test 2 -Llib2 -lanswer -Wl,-rpath,"$PWD/lib2"
program tests/parent_test 'int answer(void);
  int main(void) { return answer() != 1 || system("./child_test"); }' -Llib1 -lanswer -Wl,-rpath,"$PWD/lib1"
pack tests
rm -r lib1 lib2
passes 2
