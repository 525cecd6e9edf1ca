#!/usr/bin/env bash
# A real Google Benchmark program on two stand-in hosts: 20 reruns pass --fail-slower 10%, a slowdown
# of 30% fails it, and the page plots both hosts against the baseline.
#
# The times are seeded, so that no load can change the result. scripts/check-slowdowns measures real work.
source "$(dirname "$0")/../../support/lib.sh"
source "$root/tests/support/page.sh"

hosts=(glibc-2.17 glibc-2.28)
need_hosts "${hosts[@]}"
[[ -e /usr/include/benchmark/benchmark.h ]] || skip 'Google Benchmark is not installed'
cat >speed.cpp <<'C'
#include <benchmark/benchmark.h>
#include <cstdlib>
#include <random>

// Each process is off by up to 2%, and each of its repetitions by up to `jitter` percent more.
template <int jitter>
void measure(benchmark::State& state, double seconds) {
  static std::mt19937 random(atoi(getenv("SEED")) * 100 + jitter);
  const auto error = [](int percent) { return percent / 100.0 * (random() / 0x1p31 - 1); };
  static const double of_process = error(2);
  for (auto _ : state) state.SetIterationTime(seconds * (1 + of_process + error(jitter)));
  state.SetBytesProcessed(1 << 20);
}
void Gemm(benchmark::State& state) { measure<2>(state, 1e-3 * atof(getenv("COST"))); }
void Jittery(benchmark::State& state) { measure<15>(state, 5e-6); }
BENCHMARK(Gemm)->UseManualTime()->Iterations(1);
BENCHMARK(Jittery)->UseManualTime()->Iterations(1);
BENCHMARK_MAIN();
C
mkdir tests
c++ speed.cpp -o tests/speed -lbenchmark -pthread
pack tests

seed=0
# run_hosts COST-ON-FIRST COST-ON-SECOND
run_hosts() {
  local host
  for host in "${hosts[@]}"; do
    exits 0 on_host "$host" --setenv KPACK_CACHE_DIR /w/cache --setenv SEED $((++seed)) --setenv COST "$1" -- \
      ./gpu-tests --host-name "$host" --json "$host.json" --html one.html
    shift
  done
}
judge() { exits "$1" kpack merge glibc-*.json --baseline baseline.json --fail-slower 10% --json report.json "${@:2}"; }

run_hosts 1 1
mentions 's ± ' speed::Gemm
exits 0 kpack merge glibc-*.json --json baseline.json
saved_by_noise=0
for _ in {1..20}; do
  run_hosts 1 1
  judge 0
  same "$(report .figures.compared)" 8
  saved_by_noise=$((saved_by_noise + $(report '.figures.within_noise | length')))
done
((saved_by_noise > 0)) || fail 'the percentage alone would have passed every rerun'

run_hosts 1.3 1.3
judge 1
same "$(report '[.figures.slower[].where] | unique[]')" "${hosts[*]}"
run_hosts 1 1.3
judge 1 --html all.html --markdown report.md --junit report.xml
ends_with '2 runs, too slow: 4 passed, 0 failed, 0 skipped'
mentions speed::Gemm real_time glibc-2.28 '% slower'
mentions speed::Gemm bytes_per_second glibc-2.28 '% slower'
same "$(report '.figures.slower | length')" 2
same "$(grep -c 'Gemm.*glibc-2.28.*slower' report.md)" 2
same "$(xpath 'count(//failure)')" 2

# The first plot has the slowdown. Its first row is the slow host's, with the bar, its spread and the baseline's bar.
widths='[...document.querySelector("#plots svg").children].map((shape) => shape.getBoundingClientRect().width)'
browse all.html "$(text h1)" "$(text '#plots figure:first-child :is(h3 small, span:has(+ svg))')" \
  "(([now, spread, before]) => now / before > 1.2 && now / before < 1.4 && spread > 1 && spread < now / 5)($widths)" \
  "$(text '#grid mark')" 'plots.children.length' key:/ type:jittery 'plots.children.length' \
  'grid.rows[1].cells[1].click(), evidence.querySelectorAll("svg").length'
same "$(xargs -d '\n' <"$out")" 'Too slow: 4 passed real_time, lower is better|glibc-2.28|glibc-2.17 True slower 6 3 6'
browse one.html 'plots.querySelectorAll("svg").length'
same "$(cat "$out")" 6
