#!/usr/bin/env bash
# Under mpirun, all ranks that are started with --exec join the same MPI job.
source "$(dirname "$0")/../../support/lib.sh"

need mpicc.mpich mpirun.mpich
need_sandbox
mkdir tests
mpicc.mpich -x c - -o tests/sum_test <<'END'
#include <mpi.h>
#include <stdio.h>
int main(int argc, char** argv) {
  int rank, sum;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  printf("rank %d has %d\n", rank, sum);
  return MPI_Finalize();
}
END
pack tests
# mpirun listens on every address, so it gets a network of its own.
UCX_TLS=self,sm exits 0 sandbox --unshare-net mpirun.mpich -localhost 127.0.0.1 -n 3 ./gpu-tests --exec sum_test
same "$(grep ^rank "$out" | sort | xargs)" 'rank 0 has 3 rank 1 has 3 rank 2 has 3'
