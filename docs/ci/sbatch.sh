#!/bin/sh
# On a shared file system:
#   sbatch --wait --gres=gpu:1 sbatch.sh; kpack merge shard-*.json --html report.html
#SBATCH --array=1-4
#SBATCH --time=30
exec ./gpu-tests --shard auto --json 'shard-{shard}.json'
