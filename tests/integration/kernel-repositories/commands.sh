#!/usr/bin/env bash
# init, validate, generate and clean work on a kernel repository, with and without a kpack.toml.
source "$(dirname "$0")/../../support/kernel_repository.sh"

need cmake
stand_in_torch ''
mkdir repository
cd repository || exit
binding
write kernels/answer.cpp 'const char* answer() { return "yes"; }'
touch kernels/gpu.cu
describe '"cpu"' '[kernel.a]' 'language = "cpp-cpu"' 'src = ["kernels/answer.cpp"]'
lists . <<<'message(FATAL_ERROR "kernel-builder generated this file")'
before=$(sources_now)
refused 4 --dry-run --tests tests --dry-run

exits 0 kpack generate
project=kpack-build/kernel-my-kernel-cpu
exits 0 cmake -S "$project" -B ../by-hand
exits 0 cmake --build ../by-hand
test -s ../by-hand/_my_kernel_cpu_kpack.abi3.so
echo '# Mine.' >>"$project/CMakeLists.txt"
refused 1 'has been edited' --tests tests
exits 0 kpack clean --force
absent kpack-build
same "$(sources_now)" "$before"

exits 0 kpack init
exits 0 kpack validate
prints 'kpack.toml is valid'
prints 'build.toml is valid'
exits 0 kpack bundle --build-dir ../tree --configuration Debug
grep -qx CMAKE_BUILD_TYPE:STRING=Debug ../tree/CMakeCache.txt
WANTED=yes passes 1
exits 0 kpack clean
absent kpack-build

# A folder above the repository is not built, and another tool's build.toml means nothing.
cd .. || exit
write outer/build.toml '[project]' 'name = "other"'
mv repository outer/
rm outer/repository/{CMakeLists.txt,tests/test_answer.py}
write outer/test_outer.py 'def test_outer(): pass'
pack outer
mentions outer/repository 'not built'
