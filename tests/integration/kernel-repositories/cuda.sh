#!/usr/bin/env bash
# nvcc builds the extension, with each kernel's own flags and GPUs, and the extension loads on an old host.
source "$(dirname "$0")/../../support/kernel_repository.sh"

need nvcc cmake
need_hosts glibc-2.28
stand_in_torch "cuda = '$(nvcc --version | grep -oP '(?<=release )[0-9.]+')'"
mkdir 'my repository'
cd 'my repository' || exit
binding
write include/word.h '#define WORD "header"'
write 'gpu code/both.cu' '__global__ void shared_kernel() {}'
write 'gpu code/answer.cu' '#include "word.h"' '#include "../torch-ext/registration.h"' '__global__ void kernel() {}' \
  '#if defined(CUDA_KERNEL) && TORCH_TARGET_VERSION == (2ULL << 56 | 9ULL << 48)' 'const char* answer() { return WORD " " FLAG; }' '#endif'
write too_new.cu '#error this toolkit is too old'
describe '"cuda", "metal"' 'stable-abi = { cuda = "2.9" }' \
  '[kernel.answer]' 'language = "cpp-cuda"' 'src = ["gpu code/answer.cu", "gpu code/both.cu", "include/word.h"]' 'include = ["include"]' \
  "cuda-flags = ['-DFLAG=\"a b\"', '-Xptxas', '-O2', '-Xptxas', '-O3']" 'cuda-capabilities = ["3.5", "7.5", "8.0", "9.0a"]' \
  '[kernel.other]' 'language = "cpp-cuda"' 'src = ["gpu code/both.cu"]' \
  '[kernel.future]' 'language = "cpp-cuda"' 'src = ["too_new.cu"]' 'cuda-minver = "99.0"' \
  '[kernel.apple]' 'language = "cpp-metal"' 'src = ["not checked out.mm"]'
before=$(sources_now)
pack tests/ --arch sm_86
mentions build.toml:20:15 future 'left out'
same "$(sources_now)" "$before"
same "$(inspect '.gpu.device_code[] | select(.of_vendor | not) | .images | keys[]')" 'sm_80 sm_86'

mv gpu-tests ..
cd .. || exit
mv 'my repository' gone
exits 0 on_host glibc-2.28 --setenv WANTED 'header a b' -- ./gpu-tests --allow-no-gpu
ends_with '1 passed, 0 failed, 0 skipped'
