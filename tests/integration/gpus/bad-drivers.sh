#!/usr/bin/env bash
# A driver that is missing, fails, hangs or crashes gets a diagnosis.
source "$(dirname "$0")/../../support/gpu.sh"

gtest tests/suite 'A.B pass'
settings '[[suite]]' 'match = "suite"' 'platform = "nvidia"'
pack tests

# diagnosed WORDS...: a run and --doctor both give a diagnosis with these words.
diagnosed() {
  exits 3 ./gpu-tests
  mentions "$@"
  exits 3 ./gpu-tests --doctor
  mentions "$@"
}

# The timeout must strike after the probe has reached cuInit.
hangs() {
  STANDIN_INIT=hang KPACK_PROBE_TIMEOUT=$((timeout / 2)) exits 3 ./gpu-tests "$@"
  prints hung
  grep -q 'hung.*cuInit' "$out" "$err" || too_slow
}
nvidia 90
STANDIN_INIT=803 diagnosed libcuda 'kernel module' 'different versions'
STANDIN_INIT=crash diagnosed crashed cuInit SIGSEGV
with_growing_timeout hangs
with_growing_timeout hangs --doctor
STANDIN_GPUS='' diagnosed driver 'finds no GPU'
answering empty/libcuda.so.1 0
LD_LIBRARY_PATH=$PWD/empty diagnosed libcuda.so.1 lacks cuInit
echo text >empty/libcuda.so.1
LD_LIBRARY_PATH=$PWD/empty diagnosed driver 'not load'
absent "$TRACE"

# A bundle of scripts has no glibc, and asks with the host's.
script scripts/suite true
pack scripts
passes 1
