#!/usr/bin/env bash
# A changed header makes HIP code be built again.
source "$(dirname "$0")/../../support/project.sh"

need hipcc
mkdir tests
printf '%s\n' '#include "result.h"' 'int main() { return RESULT; }' >tests/a.hip
for result in 0 1; do
  echo "#define RESULT $result" >tests/result.h
  pack tests --arch gfx90a --host-lib 'libamd_comgr*'
  exits "$result" ./gpu-tests --allow-no-gpu
done
