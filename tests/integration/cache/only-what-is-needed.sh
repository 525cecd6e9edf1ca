#!/usr/bin/env bash
# A run unpacks the selected suites and what they may use, and no other's libraries or data.
source "$(dirname "$0")/../../gpu.sh"

has() { [[ $(find "$KPACK_CACHE_DIR" -path "*/trees/*/$1" -type f) ]]; }
answering lib/libheavy.so.1 1
asking tests/heavy/heavy_test 1 lib/libheavy.so.1 -Wl,-rpath,"$PWD/lib"
touch tests/heavy/small tests/shared
head -c 2000000 /dev/urandom >tests/heavy/input
program tests/light/light_test 'int main(void) { return !fopen(getenv("LOOK"), "r"); }'
program tests/light/starter_test 'int main(void) { return execl("../heavy/heavy_test", "", NULL); }'
program tests/light/short_test 'int main(void) { volatile char path[16]; *(volatile long*)path = 0x79766165682f2e2eL; path[8] = 0; return access((char*)path, F_OK); }'
program tests/light/lister_test '#include <glob.h>
int main(void) { glob_t found; int code = glob("../h*/*", 0, 0, &found); globfree(&found); return code; }'
script tests/light/script_test '../h*/h*'
pack tests
rm -r lib

LOOK=../shared passes 1 light/light_test
! has libheavy.so.1 || fail 'it unpacked a library of another suite'
LOOK=../heavy/small passes 1 light/light_test
same "$(find "$KPACK_CACHE_DIR" -size 2000000c)" ''
LOOK=../heavy/input KPACK_UNPACK_ALL=1 passes 1 light/light_test
has libheavy.so.1

for name in starter short lister script; do
  rm -r "$KPACK_CACHE_DIR"
  passes 1 "light/${name}_test"
done
rm -r "$KPACK_CACHE_DIR"
exits 0 ./gpu-tests --doctor
! has libheavy.so.1 || fail '--doctor unpacked a library'
LOOK=. passes 6

# Side files come only for the GPUs that are there. The library is a stand-in.
need_sandbox
answering rocm/lib/librocblas.so.4 1
for name in common gfx90a gfx942; do install -Dm644 /dev/null "rocm/lib/rocblas/library/$name.dat"; done
asking gpu/a_test 1 rocm/lib/librocblas.so.4 -Wl,-rpath,"$PWD/rocm/lib"
pack gpu
amd_topology 90402
exits 0 on_amd ./gpu-tests
has common.dat
has gfx942.dat
! has gfx90a.dat || fail "it unpacked another GPU's kernels"
