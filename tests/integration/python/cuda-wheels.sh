#!/usr/bin/env bash
# A suite that imports NVIDIA's wheels loads their libraries on a host with no toolkit.
source "$(dirname "$0")/../../support/python.sh"

use_python cuda
need_hosts glibc-2.17
write tests/test_nvrtc.py <<'END'
from cuda.bindings import nvrtc

def test_compiles():
    _, program = nvrtc.nvrtcCreateProgram(b"__global__ void k(int* a) { *a = 1; }", b"k.cu", 0, [], [])
    assert nvrtc.nvrtcCompileProgram(program, 1, [b"-arch=sm_90"]) == (nvrtc.nvrtcResult.NVRTC_SUCCESS,)
    assert nvrtc.nvrtcGetCUBINSize(program)[1] > 0
    assert "nvidia/cu13/lib/libnvrtc.so" in open("/proc/self/maps").read()
END
pack tests
exits 3 on_host glibc-2.17 --setenv KPACK_CACHE_DIR /w/cache -- ./gpu-tests
exits 0 on_host glibc-2.17 --setenv KPACK_CACHE_DIR /w/cache -- ./gpu-tests --allow-no-gpu
