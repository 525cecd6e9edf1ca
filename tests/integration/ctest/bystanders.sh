#!/usr/bin/env bash
# A program in the project that cannot start, or is for another GPU, does not stop the pack, unless a test runs it.
source "$(dirname "$0")/../../support/project.sh"

need nvcc
lists src <<'END'
add_test(NAME passes COMMAND sh -c "echo redownloaded")
if(RUN_IT)
  add_test(NAME broken COMMAND ${PROJECT_SOURCE_DIR}/downloaded)
endif()
END
answering lib/libgone.so 1
asking src/downloaded 1 lib/libgone.so
echo '__global__ void k() {} int main() { k<<<1, 1>>>(); }' >bench.cu
nvcc -gencode arch=compute_90,code=sm_90 bench.cu -o src/bench
build
pack build --arch sm_80
prints 'src/downloaded needs libgone.so'
passes 1

build -DRUN_IT=ON
rm gpu-tests
refused 1 'src/downloaded needs libgone.so' --tests build
