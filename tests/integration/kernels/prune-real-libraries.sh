#!/usr/bin/env bash
# In the pruned cuBLAS, cuBLASLt and cuRAND, cuobjdump finds the same sm_90 code as in the originals. The blanks are holes.
source "$(dirname "$0")/../../support/gpu.sh"

need nvcc
need_package cuda-cuobjdump-13.2
cuobjdump=$KPACK_DEV_CACHE/packages/cuda-cuobjdump-13.2/bin/cuobjdump
toolkit=$(cuda_toolkit)/lib64
program tests/a_test 'int main(void) {}' -L"$toolkit" -Wl,-rpath,"$toolkit" -lcublas -lcublasLt -lcurand
pack tests --arch sm_90 --prune --host-lib 'libnvrtc*'
mentions pruned sm_90 '3 files'
exits 0 kpack extract gpu-tests files
passes 1 --allow-no-gpu

# code_in LIBRARY: prints the name and checksum of each cubin for sm_90 and sm_90a.
code_in() {
  rm -rf code && mkdir code
  (cd code && "$cuobjdump" -arch sm_90 -xelf all "$1" >/dev/null && cksum -- *)
}

for name in libcublas libcublasLt libcurand; do
  original=$(realpath "$toolkit/$name.so")
  code_in "$original" >before
  grep -q 'sm_90a\?\.cubin' before
  code_in "$PWD/files/system$original" >after
  silent diff before after

  blanked=$(inspect ".gpu.device_code[] | select(.path == \"system$original\").blanked_bytes")
  size=$(stat -c %s "$original")
  ((blanked > size / 4)) || fail "only $blanked bytes of $name were blanked"
  for copy in "files/system$original" "$(find "$KPACK_CACHE_DIR" -path "*/system$original")"; do
    same "$(stat -c %s "$copy")" "$size"
    (($(stat -c '%b * %B' "$copy") < size - blanked * 3 / 4)) || fail "$copy has too few holes"
  done
done
