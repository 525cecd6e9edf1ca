#!/usr/bin/env bash
# --shard auto reads the shard's number from each CI service's variables, and never guesses.
source "$(dirname "$0")/../../support/gpu.sh"

script tests/a_test true
pack tests
place() {
  exits 0 env -i KPACK_CACHE_DIR="$KPACK_CACHE_DIR" "${@:2}" ./gpu-tests --shard "${shard:-auto}" --json report.json
  same "$(report '"\(.shard.index)/\(.shard.count)"')" "$1"
}
array=(SLURM_ARRAY_TASK_{MIN=10,MAX=16,STEP=2,COUNT=4,ID=14})
place 2/4 CI_NODE_INDEX=2 CI_NODE_TOTAL=4
place 1/1 GITLAB_CI=true CI_NODE_TOTAL=1
place 3/4 BUILDKITE_PARALLEL_JOB=2 BUILDKITE_PARALLEL_JOB_COUNT=4
place 1/2 CIRCLE_NODE_INDEX=0 CIRCLE_NODE_TOTAL=2
shard=auto/8 place 8/8 JOB_COMPLETION_INDEX=7
place 1/1 SLURM_JOB_ID=5 SLURM_PROCID=0 SLURM_NTASKS=4
place 3/4 "${array[@]}"
place 6/8 "${array[@]}" SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2
place 2/4 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1 CI_NODE_INDEX=2 CI_NODE_TOTAL=4
for variables in NONE=1 JOB_COMPLETION_INDEX=0 'CI_NODE_INDEX=0 CI_NODE_TOTAL=2' "${array[*]} SLURM_ARRAY_TASK_COUNT=3"; do
  exits 4 env -iS "$variables" ./gpu-tests --shard auto
  prints 'hint: '
done
