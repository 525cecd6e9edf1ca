#!/usr/bin/env bash
# A driver that is missing, fails, hangs or crashes gets a diagnosis.
source "$(dirname "$0")/../../support/gpu.sh"

gtest tests/suite 'A.B pass'
settings '[[suite]]' 'match = "suite"' 'platform = "nvidia"'
pack tests
diagnosed() {
  exits 3 ./gpu-tests
  prints "$1"
  exits 3 ./gpu-tests --doctor
  prints "$1"
}
nvidia 90
STANDIN_INIT=803 diagnosed 'libcuda and the kernel module are of different versions'
STANDIN_INIT=crash diagnosed 'the driver crashed in cuInit: the probe was killed by SIGSEGV'
STANDIN_INIT=hang KPACK_PROBE_TIMEOUT=1 diagnosed 'the driver hung in cuInit'
STANDIN_GPUS='' diagnosed 'the driver finds no GPU'
answering empty/libcuda.so.1 0
LD_LIBRARY_PATH=$PWD/empty diagnosed 'libcuda.so.1 lacks cuInit'
echo text >empty/libcuda.so.1
LD_LIBRARY_PATH=$PWD/empty diagnosed 'the driver does not load'
absent "$TRACE"

# A bundle of scripts has no glibc, and asks with the host's.
script scripts/suite true
pack scripts
passes 1
