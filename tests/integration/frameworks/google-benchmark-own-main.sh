#!/usr/bin/env bash
# A main() that prints half a line and checks its results can still be listed. A cold first call hides no slowdown.
source "$(dirname "$0")/../../support/lib.sh"

mkdir tests
cat >speed.cpp <<'END'
#include <benchmark/benchmark.h>
#include <cstdio>
#include <cstdlib>
int calls = 0;
void Gemm(benchmark::State& state) {
  for (auto _ : state) state.SetIterationTime(calls++ == 0 ? 0.5 : atof(getenv("TIME")));
}
BENCHMARK(Gemm)->UseManualTime()->Iterations(1);
int main(int count, char** words) {
  printf("Using GPU 0... ");
  benchmark::Initialize(&count, words);
  benchmark::RunSpecifiedBenchmarks();
  return calls == 0;
}
END
c++ speed.cpp -o tests/speed_test -lbenchmark
pack tests
same "$(./gpu-tests --list)" speed_test::Gemm/iterations:1/manual_time
TIME=0.001 passes 1 -k gemm --repeat 2 --json before.json
TIME=0.002 passes 1 --json now.json
exits 1 kpack merge now.json --baseline before.json --fail-slower 10%
prints '100.0% slower'
