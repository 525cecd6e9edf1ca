#!/usr/bin/env bash
# Packing again compiles only what has changed, whatever the times of the files say. Flags stay text.
source "$(dirname "$0")/../../support/kernel_repository.sh"

need cmake
stand_in_torch ''
binding
write word.h '#define WORD "one"'
write answer.cpp '#include "word.h"' 'extern "C" const char* in_c();' 'const char* answer() { return *in_c() ? WORD FLAG : ""; }'
write plain.c 'const char* in_c(void) { const char* class = "c"; return class; }'
describe '"cpu", "cuda"' 'maxver = "2.9"' '[kernel.a]' 'language = "cpp-cpu"' 'src = ["answer.cpp", "plain.c"]'
cat >>build.toml <<'END'
cxx-flags = ['''-DFLAG=";'$HOME ${x} $<1:y> $(z) [ ]=] \\ #"''']
END
flag=$(
  cat <<'END'
;'$HOME ${x} $<1:y> $(z) [ ]=] \ #
END
)
pack tests --env "WANTED=one$flag"
mentions venv 'a Python environment'
passes 1
cp gpu-tests "$scratch/first"

pack tests --env "WANTED=one$flag"
lacks 'Building C'
cmp "$scratch/first" gpu-tests

write word.h '#define WORD "two"'
touch -d 2001-01-01 word.h
pack tests --build
mentions Building answer.cpp
lacks binding.cpp
WANTED=two$flag passes 1

echo 'not C++' >>answer.cpp
exits 1 kpack bundle --tests tests
torch_is 2.10.0
refused 1 'build.toml:7:10: the kernel needs 2.9 or older' --tests tests
