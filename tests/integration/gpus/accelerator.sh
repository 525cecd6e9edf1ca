#!/usr/bin/env bash
# Another kind of device is declared, and then checked for and shared out as a GPU is.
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
prints 'libnpu_hal.so, for a_test'
exits 3 ./gpu-tests --doctor
prints 'libnpu_hal.so is linked in and not packed'

export LD_LIBRARY_PATH=$PWD/driver
NPU_VISIBLE=1,3 passes 2 -j auto
prints "npu 3: $PWD/dev/npu10"
same "$(claimed)" '1 3'
rm dev/npu[0-9]*
exits 3 ./gpu-tests
prints 'no npu device was found'
