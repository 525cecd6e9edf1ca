#!/usr/bin/env bash
# A compiler behind ccache or a script is packed in the wrapper's place, unless the wrapper adds a flag.
source "$(dirname "$0")/../../support/project.sh"
source "$root/scripts/lib/cuda.sh"

need ccache clang++ nvcc
need_hosts glibc-2.28
mkdir tests wrappers
cat >tests/test_compile.sh <<'END'
#!/bin/sh
echo 'int main() {}' >a.cpp
"$COMPILER" a.cpp && ./a.out
END
chmod +x tests/test_compile.sh
export CCACHE_DIR=$scratch/ccache

# wrap NAME COMMAND: makes the only wrapper.
wrap() {
  rm -f wrappers/*
  printf '#!/bin/sh\nexec %s "$@"\n' "$2" >"wrappers/$1"
  chmod +x "wrappers/$1"
}
pack_tool() { PATH=$PWD/wrappers:$PATH kpack bundle --tests tests --tool "$1"; }
compiles_with() {
  exits 0 pack_tool "$1"
  exits 0 on_host glibc-2.28 --setenv KPACK_CACHE_DIR /w/cache --setenv COMPILER "$1" -- ./gpu-tests
  ends_with '1 passed, 0 failed, 0 skipped'
}

for wrapper in "nvcc $(cuda_toolkit)/bin/nvcc" 'c++ g++' 'c++ /usr/bin/clang++'; do
  name=${wrapper%% *}
  wrap "$name" "${wrapper#* }"
  compiles_with "$name"
  wrap "$name" "${wrapper#* } -DNDEBUG"
  exits 1 pack_tool "$name"
  prints "wrappers/$name is a wrapper that does more than start a compiler"
done

wrap g++ false
exits 1 pack_tool g++
prints 'wrappers/g++ is a wrapper that does more than start a compiler'

ln -sf "$(command -v ccache)" wrappers/g++
compiles_with g++
