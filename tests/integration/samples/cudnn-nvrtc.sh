#!/usr/bin/env bash
# cuDNN loads all its parts, and NVRTC compiles a kernel, on a host with no toolkit.
source "$(dirname "$0")/../../support/gpu.sh"

[[ -d $samples/tests/cudnn && -d $samples/tests/nvrtc ]] || skip 'nvcc, cuDNN 9 or NVRTC was not found'
need_hosts glibc-2.28
pack "$samples"/tests/{cudnn,nvrtc}
lacks warning
same "$(inspect '.files[] | select(.reason == "licence").path | select(test("cudnn")) | sub(".*/"; "")')" License.txt
exits 0 on_host glibc-2.28 --setenv KPACK_CACHE_DIR /w/cache -- ./gpu-tests -v --allow-no-gpu
same "$(outcomes)" 'Cudnn.ScalingMatchesTheCpu=SKIPPED CudnnLibrary.CanOpenWhatADeviceNeeds=PASSED CudnnLibrary.OpensItsParts=PASSED Nvrtc.ScaleMatchesTheCpu=SKIPPED NvrtcCompiler.MakesPtx=PASSED'

# Lean, they use the target's toolkit.
pack "$samples"/tests/{cudnn,nvrtc} --flavor lean
(($(stat -c %s gpu-tests) < 20000000)) || fail 'the lean bundle is large'
exits 3 on_host glibc-2.28 ./gpu-tests --allow-no-gpu
toolkit=$(cuda_toolkit)
mkdir zlib
cp "$(gcc -print-file-name=libz.so.1)" zlib/ # cuDNN needs it, and a target that has cuDNN has it.
exits 0 on_host glibc-2.28 --ro-bind "$toolkit" /opt --setenv CUDA_HOME /opt --setenv LD_LIBRARY_PATH /w/zlib -- ./gpu-tests --allow-no-gpu
ends_with '3 passed, 0 failed, 2 skipped'
