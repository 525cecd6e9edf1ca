#!/usr/bin/env bash
# Lines come from each usual form of debug information. Without any, or with damaged information, names remain.
source "$(dirname "$0")/../../support/stacks.sh"

need clang++
mkdir tests
cat >a.cpp <<'END'
namespace tiles {
[[gnu::always_inline]] inline int load(volatile int* cell) { return *cell; }
[[gnu::noinline]] int sum(int* cells) { return load(cells) + 1; }
}
int* volatile nowhere;
int main() { return tiles::sum(nowhere) + 1; }
END
clang++ -g -O2 -o tests/clang_test a.cpp
g++ -gdwarf-4 -O2 -o tests/dwarf4_test a.cpp
g++ -g -gz -O2 -o tests/compressed_test a.cpp
g++ -g -flto -O2 -o tests/lto_test a.cpp
g++ -g -O2 -no-pie -Wl,--build-id -o tests/separate_test a.cpp
objcopy --only-keep-debug tests/separate_test tests/separate.debug
objcopy --strip-all --add-gnu-debuglink=tests/separate.debug tests/separate_test
chmod -x tests/separate.debug
g++ -O2 -o tests/names_test a.cpp
g++ -O2 -s -o tests/stripped_test a.cpp
yes damaged | head -c 300 >noise || true
objcopy --update-section .debug_info=noise tests/dwarf4_test tests/damaged_test
pack tests
exits 1 ./gpu-tests --json report.json

for test in clang dwarf4 compressed lto separate; do
  stacks_of "${test}_test"
  mentions '#0 ' load "$PWD/a.cpp:2 (inlined)"
  mentions '#1 tiles::sum(int*)' "$PWD/a.cpp:3 in ${test}_test"
done
for test in names damaged; do
  stacks_of "${test}_test"
  prints "#0 tiles::sum(int*) in ${test}_test+0x"
done
# The offset is one that addr2line takes.
stacks_of stripped_test
same "$(addr2line -Cfe tests/names_test "$(sed -n 's/.*#0 ?? in stripped_test+//p' "$out")" | sed -n 1p)" 'tiles::sum(int*)'
