#!/usr/bin/env bash
# Under real Slurm, a split over two nodes, srun's own tasks and an array job each run every test once.
source "$(dirname "$0")/../../support/fleet.sh"

slurm_cluster
export HOME=$scratch/home
mkdir "$HOME"
gtest tests/suite A.Case{1..20}' pass'
pack tests
each_ran_once() { same "$(ran | tr ' ' '\n' | sort | xargs)" "$(printf '%s\n' A.Case{1..20} | sort | xargs)"; }

# The nodes cannot see the bundle's own path.
mkdir hidden
mv gpu-tests hidden
exits 0 unshare --mount bash -c 'mkdir only-here && mount --bind hidden only-here && kpack run only-here/gpu-tests --slurm -N2 --mode split'
mv hidden/gpu-tests .
each_ran_once
same "$(merged '.runs[] | "\(.host.name) \(.shard.index)/\(.shard.count)"')" 'n1 1/2 n2 2/2'
exits 0 kpack run gpu-tests --slurm '-N 2 --time=5' -- -k Case7
ends_with '2 runs: 2 passed, 0 failed, 0 skipped'
same "$(grep -c 'sent nothing' "$out") $(ran)" '2 A.Case7 A.Case7'

exits 1 kpack run gpu-tests --slurm '-p nowhere'
mentions srun incomplete partition

exits 0 srun -N2 ./gpu-tests --shard auto --json '{host}-{shard}.json'
each_ran_once
exits 0 kpack merge n1-1.json n2-2.json

exits 0 sbatch --parsable --wait "$root/docs/ci/sbatch.sh"
each_ran_once
exits 0 kpack merge "results-$(<"$out")"/*.json
ends_with '4 runs: 20 passed, 0 failed, 0 skipped'
