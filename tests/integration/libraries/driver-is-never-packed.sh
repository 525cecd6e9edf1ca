#!/usr/bin/env bash
# The GPU driver is never packed, whether the build machine has the driver, only its stub, or neither.
source "$(dirname "$0")/../../support/lib.sh"

answering stubs/libcuda.so 0 -Wl,-soname,libcuda.so.1
answering driver/libcuda.so.1 3
answering toolkit/libcudart.so.13 0
asking tests/a_test 3 -Lstubs -lcuda toolkit/libcudart.so.13 -Wl,-rpath,"$PWD/toolkit"
cp stubs/libcuda.so tests/renamed.so
refused 1 'never packed' --tests tests --lib tests/renamed.so

for path in driver stubs ''; do
  LD_LIBRARY_PATH=$path pack tests
  same "$(host_need libcuda.so.1)" 'driver a_test'
  same "$(inspect '.files[].path | select(test("libcuda|renamed")) | sub(".*/"; "")')" libcudart.so.13
done
LD_LIBRARY_PATH=$PWD/driver passes 1 --allow-no-gpu
