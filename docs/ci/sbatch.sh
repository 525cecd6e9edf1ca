#!/bin/sh
# On a shared file system. Each job has its own folder, so that no older report stands in for one that is missing:
#   job=$(sbatch --parsable --wait --gres=gpu:1 sbatch.sh); kpack merge results-$job/*.json --html report.html
#SBATCH --array=1-4
#SBATCH --time=30
exec ./gpu-tests --shard auto --json "results-$SLURM_ARRAY_JOB_ID/{shard}.json"
