#!/usr/bin/env bash
# A kernel is built for the GPUs that it, --arch and the toolkit have in common, and a mismatch is refused.
source "$(dirname "$0")/../../support/kernel_repository.sh"

need nvcc
release=$(nvcc --version | grep -oP '(?<=release )[0-9.]+')
stand_in_torch "cuda = '$release'"
binding
touch a.cu
kernel() { describe '"cuda"' '[kernel.a]' 'language = "cpp-cuda"' 'src = ["a.cu"]' "$@"; }
project=kpack-build/kernel-my-kernel-cuda/CMakeLists.txt
targets() {
  exits 0 kpack generate "$@"
  grep -oP '(?<=,code=)\w+' "$project" | xargs
}

kernel 'cuda-capabilities = ["3.5", "8.0", "8.6+PTX", "9.0a"]'
same "$(targets)" 'sm_80 sm_86 compute_86 sm_90a'
same "$(targets --arch sm_80)" sm_80
same "$(targets --arch sm_89)" 'sm_86 compute_86'
same "$(targets --arch sm_90)" sm_90a
same "$(targets --arch sm_120)" compute_86
same "$(targets --arch sm_75)" sm_80
mentions build.toml:10: 'is not for sm_75'
kernel
same "$(targets --arch sm_80,sm_90)" 'sm_80 sm_90'
kernel 'cuda-capabilities = ["3.5"]'
refused 1 'build.toml:10:22: ' --tests tests
kernel '[general.cuda]' 'maxver = "9"'
refused 1 'build.toml:11:10: the kernel needs 9 or older' --tests tests
kernel '[general.cuda]' "minver = '$release'" "maxver = '$release'"
exits 0 kpack generate

kernel 'depends = ["torch", "cutlass_3_9"]'
refused 1 'build.toml:10:21: CUTLASS 3.9 was not found' --tests tests
cutlass() {
  write "$1/include/cutlass/version.h" '#define CUTLASS_MAJOR 3' "#define CUTLASS_MINOR $2"
  touch "$1/include/cutlass/cutlass.h"
}
write "$site/cutlass_library/__init__.py" ''
cutlass "$site/cutlass_library/source" 8
refused 1 'has another version' --tests tests
cutlass "$site/cutlass_library/source" 9
exits 0 kpack generate
grep -qF -- "-I$site/cutlass_library/source/include" "$project"
cutlass mine 5
exits 0 kpack generate -D CUTLASS_SRC_DIR=mine
mentions 'CUTLASS 3.9' 3.5
grep -qF -- "-I$PWD/mine/include" "$project"

kernel
refused 1 'no-nvcc, which was not found' --tests tests -D CMAKE_CUDA_COMPILER=no-nvcc
refused 1 'has no backend rocm' --tests tests --backend rocm
refused 4 'one extension' --tests tests --kernel a
torch_is 2.9.1 'cuda = "9.0"'
refused 1 'is for CUDA 9.0' --tests tests
torch_is 2.9.1
refused 1 'is 2.9.1, for cpu' --tests tests
rm -r "$site/torch"
refused 1 'has none' --tests tests
