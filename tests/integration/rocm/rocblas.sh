#!/usr/bin/env bash
# The real rocBLAS sends the GPU the same dispatches packed as in place. Its GEMM comes from its folder of Tensile's
# kernels, and its scaling from the library itself. So it does after --prune.
source "$(dirname "$0")/../../support/rocm.sh"

mkdir tests
cat >gemm.c <<'C'
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>
int main(void) {
  const int n = 192;
  const float two = 2;
  const rocblas_operation plain = rocblas_operation_none;
  float* a;
  rocblas_handle blas;
  return hipMalloc((void**)&a, sizeof(float[2][n][n])) || rocblas_create_handle(&blas) ||
         rocblas_sgemm(blas, plain, plain, n, n, n, &two, a, n, a, n, &two, a + n * n, n) ||
         rocblas_sscal(blas, n, &two, a, 1) || hipDeviceSynchronize() || rocblas_destroy_handle(blas);
}
C
hipcc7 -x c -D__HIP_PLATFORM_AMD__ gemm.c -lrocblas -o tests/gemm_test
pack_for_rocm tests --arch gfx1100
lacks warning

model_gpu 110000
exits 0 on_model rocm-7 in-place.log tests/gemm_test
same "$(grep -oE '^Cijk_Ailk_Bljk|ISA1100|rocblas_sscal' in-place.log | xargs)" 'Cijk_Ailk_Bljk ISA1100 rocblas_sscal'
exits 0 on_model glibc-2.17 packed.log ./gpu-tests
ends_with '1 passed, 0 failed, 0 skipped'
silent diff in-place.log packed.log

# rocBLAS's own code is in compressed bundles, each for 14 targets. The largest needs more than 128 MiB to decompress.
exits 0 /usr/bin/time -f %M -o peak kpack bundle --tests tests --sysroot "$rocm" --arch gfx1100 --prune -o pruned
lacks warning
(($(<peak) < 128 * 1024)) || fail "packing took $(<peak) KiB"
blanked=$(kpack inspect --json pruned | query '.gpu.device_code[] | select(.path | test("librocblas.so")).blanked_bytes')
((blanked > 100000000 && $(stat -c %s gpu-tests) - $(stat -c %s pruned) > 100000000)) || fail "$blanked bytes were blanked"
exits 0 on_model glibc-2.17 pruned.log ./pruned
ends_with '1 passed, 0 failed, 0 skipped'
silent diff in-place.log pruned.log

# --arch left out the kernels for this GPU. kpack says so beforehand, and rocBLAS does if it is let to try.
model_gpu 120000
exits 3 on_model glibc-2.17 packed.log ./gpu-tests --doctor
mentions 'only for gfx1100' 'this GPU is gfx1200'
exits 1 on_model glibc-2.17 packed.log ./gpu-tests --allow-no-gpu
mentions 'rocBLAS error' TensileLibrary gfx1200
silent cat packed.log
exits 3 on_model glibc-2.17 pruned.log ./pruned --allow-no-gpu
mentions 'pruned for gfx1100' 'GPU 0 is gfx1200'
