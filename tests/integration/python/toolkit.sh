#!/usr/bin/env bash
# A package that compiles with the toolkit's NVRTC gets that and its headers, and --tool nvcc gets the
# compiler. --doctor names the compilers that PyTorch would lack.
source "$(dirname "$0")/../../support/python.sh"

own_python
need nvcc
need_hosts glibc-2.28
for name in pycuda torch; do write "$site/$name/__init__.py" '' && distribution "$name"; done
write tests/k.cu '#include <cuda_fp16.h>' '__global__ void twice(__half* p) { *p = __hadd(*p, *p); }'
write tests/test_a.py <<'END'
import ctypes, os, subprocess, torch
def test_nvrtc():
    nvrtc, program = ctypes.CDLL("libnvrtc.so"), ctypes.c_void_p()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), open("k.cu", "rb").read(), b"k.cu", 0, None, None) == 0
    options = (ctypes.c_char_p * 1)(f"-I{os.environ['CUDA_PATH']}/include".encode())
    assert nvrtc.nvrtcCompileProgram(program, 1, options) == 0
def test_nvcc(): subprocess.run(["nvcc", "-cubin", "-arch=sm_90", "k.cu"], check=True)
def test_would_skip_without_a_compiler(): os.spawnlp(os.P_WAIT, "g" + "++", "compiler", "--version")
END
on_bare_host() { on_host glibc-2.28 --setenv KPACK_CACHE_DIR /w/cache -- ./gpu-tests "$@"; }
pack tests
exits 1 on_bare_host -v
same "$(outcomes)" 'test_nvcc=FAILED test_nvrtc=PASSED test_would_skip_without_a_compiler=FAILED'
prints '--tool /usr/bin/g++'
exits 0 on_bare_host --doctor
mentions torch.compile 'would lack g++' '--tool g++'
mentions cpp_extension 'would lack ninja'
pack tests --tool nvcc
exits 0 on_bare_host
exits 0 on_bare_host --doctor
lacks 'would lack g++'
