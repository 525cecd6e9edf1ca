# shellcheck shell=bash
# Sourced, in place of lib.sh, by the tests of kernel repositories.
#
# PyTorch's CUDA build takes 5 GB, so these tests use a stand-in with the same folders and libraries.
# The compilers and CMake are real. scripts/check-gpu-python uses the real PyTorch.
# shellcheck source=tests/support/python.sh
source "$(dirname "${BASH_SOURCE[0]}")/python.sh"
unset CUDACXX CUDA_HOME CUTLASS_SRC_DIR HIPCC LOCAL_KERNELS

# torch_is VERSION [LINE]: rewrites the stand-in's version.py. LINE is such as 'cuda = "13.0"'.
torch_is() { write "$site/torch/version.py" "__version__ = '$1'" "${2:-}"; }

# stand_in_torch LINE: makes ./venv, with a PyTorch whose operators take nothing and return a text.
# LINE is as for torch_is, and is empty for a PyTorch without GPU support.
stand_in_torch() {
  local name
  own_python
  torch_is 2.9.1+local "$1"
  library "$site/torch/lib/libc10.so" 'const char *names[9], *(*functions[9])(void); int count;
    void define(const char* name, const char* (*function)(void)) { names[count] = strdup(name), functions[count++] = function; }
    const char* call(const char* name) { for (int i = 0; i < count; ++i) if (!strcmp(name, names[i])) return functions[i](); abort(); }'
  library empty.so ''
  for name in torch_cpu torch_cuda c10_cuda torch_hip c10_hip; do cp empty.so "$site/torch/lib/lib$name.so"; done
  write "$site/torch/include/torch/library.h" <<'END'
extern "C" void define(const char* name, const char* (*function)());
#define TORCH_LIBRARY(space, library) \
  static void fill(const char*); \
  static int filled = (fill(#space "::answer"), 0); \
  static void fill(const char* library)
END
  write "$site/torch/__init__.py" <<'END'
import ctypes, os, types
call = ctypes.CDLL(os.path.dirname(__file__) + "/lib/libc10.so").call
call.restype = ctypes.c_char_p
class Ops:
    def __getattr__(self, space):
        return types.SimpleNamespace(name=space, answer=lambda: call(space.encode() + b"::answer").decode())
ops = Ops()
END
  distribution torch
}

# binding: writes the package my_kernel, whose operator is the function answer(), and a test that
# compares the operator's result with $WANTED.
binding() {
  write torch-ext/binding.cpp '#include <torch/library.h>' '#include "registration.h"' 'const char* answer();' \
    'TORCH_LIBRARY_EXPAND(TORCH_EXTENSION_NAME, name) { define(name, answer); }' 'REGISTER_EXTENSION(TORCH_EXTENSION_NAME)'
  write torch-ext/my_kernel/__init__.py 'from ._ops import ops'
  write tests/test_answer.py 'import os, my_kernel' 'def test_answer(): assert my_kernel.ops.answer() == os.environ["WANTED"]'
}

# describe BACKENDS LINE...: writes a build.toml for that binding. The lines follow the binding's src.
describe() {
  write build.toml '[general]' 'name = "my-kernel"' 'edition = 6' "backends = [$1]" '[torch]' 'src = ["torch-ext/binding.cpp"]' "${@:2}"
}

# universal: writes a universal kernel, whose attribute WHO is "fresh".
universal() {
  write build.toml '[general]' 'name = "my-kernel"' 'version = 1' 'license = "MIT"' 'backends = ["cpu", "cuda"]' \
    '[general.hub]' 'repo-id = "someone/my-kernel"' '[torch-noarch]' 'pyext = ["json"]'
  write torch-ext/my_kernel/__init__.py 'WHO = "fresh"'
}

# Prints the files outside kpack's own folder and the Python, with their digests.
sources_now() { find . \( -name kpack-build -o -name venv -o -name gpu-tests \) -prune -o -type f -exec md5sum {} + | sort; }
