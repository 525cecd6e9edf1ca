#!/usr/bin/env bash
# For ROCm, CUDA sources go through hipify in a copy, and hipcc builds them.
source "$(dirname "$0")/../../support/kernel_repository.sh"

need hipcc cmake
stand_in_torch 'hip = "5.2.1"'
# This stand-in takes the real one's arguments, and writes beside its inputs as the real one does.
write "$site/torch/utils/hipify/hipify_python.py" <<'END'
import pathlib, types
def hipify(*, project_directory, output_directory, header_include_dirs, extra_files, hipify_extra_files_only, is_pytorch_extension):
    for path in list(pathlib.Path(output_directory).rglob("*.*")):
        path.with_suffix(path.suffix.replace(".cu", ".hip")).write_text(path.read_text().replace("cuda_runtime", "hip/hip_runtime").replace("cuda", "hip"))
    return {path: types.SimpleNamespace(hipified_path=path[:-2] + "hip") for path in extra_files}
END
binding
write include/word.h '#define WORD "cuda one"'
write gpu/answer.cu '#include <cuda_runtime.h>' '#include "word.h"' '__global__ void kernel() {}' \
  '#ifdef ROCM_KERNEL' 'const char* answer() { return WORD FLAG; }' '#endif'
describe '"cuda", "rocm"' '[kernel.a]' 'language = "cpp-rocm"' 'src = ["gpu/answer.cu"]' 'include = ["include"]' \
  'rocm-archs = ["gfx90a", "gfx99999"]' "hip-flags = ['-DFLAG=\"; \$<1:x>\"']"
before=$(sources_now)
pack tests
same "$(sources_now)" "$before"
same "$(inspect '.gpu.device_code[] | select(.of_vendor | not) | .images | keys[]')" gfx90a
WANTED="hip one; \$<1:x>" passes 1 --allow-no-gpu

pack tests
lacks Generating
write include/word.h '#define WORD "cuda two"'
pack tests
WANTED="hip two; \$<1:x>" passes 1 --allow-no-gpu
