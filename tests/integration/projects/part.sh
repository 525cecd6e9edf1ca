#!/usr/bin/env bash
# -k, -m and --target pack a part of a tree's tests, with their fixtures, and the bundle says that it is a part.
source "$(dirname "$0")/../../support/project.sh"

lists src C <<'END'
foreach(name gemm fft huge prepare)
  add_executable(${name} main.c)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
set_tests_properties(prepare PROPERTIES FIXTURES_SETUP input)
set_tests_properties(gemm PROPERTIES FIXTURES_REQUIRED input LABELS "quick;Linear Algebra")
set_tests_properties(fft PROPERTIES LABELS quick)
add_test(NAME compare COMMAND true)
set_tests_properties(compare PROPERTIES DEPENDS huge)
END
echo 'int main(void) { return 0; }' >src/main.c
listed() { ./gpu-tests --list | sort | xargs; }

exits 0 cmake -S src -B build -G Ninja
refused 1 'the test prepare' --tests build --target gemm
mentions hint '--target prepare'
pack build --target gemm --target prepare
mentions 'leaving out 3 tests' fft huge compare
same "$(listed)" 'gemm prepare'
passes 2 --json report.json
same "$(report .bundle.part)" '--target gemm --target prepare'
refused 1 'the test fft' --tests build
refused 1 'the test fft' --tests build -m quick
pack build -k gemm
same "$(listed)" 'gemm prepare'

build
pack build -m 'quick and not linear_algebra' --check
same "$(listed)" fft
exits 0 kpack why gpu-tests build/huge
prints 'is not packed'
pack build -k 'GEMM or compare'
same "$(listed)" 'compare gemm huge prepare'
pack build -k 'not fft' -m quick
hide_project
passes 2 --json report.json
mentions part "-k 'not fft' -m quick"
same "$(report .bundle.part)" "-k 'not fft' -m quick"
mv src.gone src
mv build.gone build

pack build --target gemm
passes 5 --json report.json
same "$(report .bundle.part)" null
refused 1 'no test is left' --tests build -k nothing
refused 4 'column 9' --tests build -k 'gemm and'
