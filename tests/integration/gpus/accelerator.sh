#!/usr/bin/env bash
# A kind of device that kpack.toml declares is detected and shared among workers like a GPU.
source "$(dirname "$0")/../../support/gpu.sh"

mkdir dev
touch dev/npu{0,1,2,10} dev/npu_manager
answering driver/libnpu_hal.so 0
program tests/a_test "int answer(void); int main(void) {
  fprintf(fopen(\"$CLAIMS/log\", \"a\"), \"%s\\n\", getenv(\"NPU_VISIBLE\"));
  return answer();
}" -Ldriver -lnpu_hal
cp tests/a_test tests/b_test
settings '[[accelerator]]' 'name = "npu"' "device_nodes = '$PWD/dev/npu[0-9]*'" \
  'visibility_variable = "NPU_VISIBLE"' 'host_libraries = ["libnpu_*"]'
pack tests
same "$(host_need libnpu_hal.so)" 'library a_test'
exits 3 ./gpu-tests --doctor
mentions libnpu_hal.so 'not packed'

export LD_LIBRARY_PATH=$PWD/driver
NPU_VISIBLE=1,3 passes 2 -j auto --json report.json
same "$(report '.host.gpus[] | .platform, .number, .name')" "npu 1 $PWD/dev/npu1 npu 3 $PWD/dev/npu10"
same "$(claimed)" '1 3'
rm dev/npu[0-9]*
exits 3 ./gpu-tests
prints 'no npu device'
