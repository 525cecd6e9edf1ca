#!/usr/bin/env bash
# A failure shows what changed on its card, and what else was on the card.
source "$(dirname "$0")/../../support/gpu.sh"

need_nvml
card_program tests/a_test
pack tests
nvidia 90 90
fails_after() {
  mend_cards
  ON_CARD_0="cd $STANDIN_CARDS; $1; exit 1" exits 1 ./gpu-tests
}
fails_after true
mentions 'GPU 0, GPU 1' 'no trouble'
fails_after 'echo 31 >0.xids'
mentions 'GPU 0: Xid 31' 'points to the test'
mentions 'GPU 1' 'no trouble'
lacks unwell
fails_after 'echo 12345 >1.xids; echo 7 >0.corrected; echo 64 >0.throttling; echo 1 >0.recovery; echo 4000000 70000000000 >0.processes'
prints 'GPU 1: Xid 12345'
mentions 'GPU 0' 'corrected ECC errors rose from 0 to 7'
mentions 'GPU 0' throttled heat
mentions 'GPU 0' reset
mentions 'GPU 0' '70.0 GB of its 80.0 GB' 'other processes' 4000000

# What was wrong before the run is a warning, and so is what goes wrong while the tests pass.
mend_cards
card 1 uncorrected 3
card 1 xids 48
ON_CARD_0="echo 31 92 >$STANDIN_CARDS/0.xids" passes 1
mentions 'GPU 1' '3 uncorrected ECC errors'
mentions 'GPU 0' 'Xid 92'
lacks 'Xid 31'
lacks 'Xid 48'

# The run does not depend on NVML.
mend_cards
card 0 silent
KPACK_PROBE_TIMEOUT=4 passes 1
mentions 'health of GPU 0' 'not known'
KPACK_PROBE_TIMEOUT=0 exits 1 ./gpu-tests --global-timeout 1 --json report.json
same "$(report .stopped_by)" 'the global timeout of 1 s'
mkdir driver
cp "$fixtures/driver/libcuda.so.1" driver/
LD_LIBRARY_PATH=$PWD/driver ON_CARD_0=false exits 1 ./gpu-tests --json report.json
lacks trouble
same "$(report '.host.gpus[].health')" 'null null'
cp "$KPACK_DEV_CACHE"/packages/cuda-nvml-dev-13.2.51/lib/stubs/libnvidia-ml.so driver/libnvidia-ml.so.1
LD_LIBRARY_PATH=$PWD/driver passes 1
