#!/usr/bin/env bash
# Each benchmark of nvbench is a case, whose states give its figures. The library is real.
#
# The library's own copy of the CUDA runtime needs a real driver. So the program replaces the few
# functions that ask about devices, and its "GPU" benchmarks add the summaries that a measurement
# would. The command line, the runner, the log, the JSON file and the CPU's times are the library's.
source "$(dirname "$0")/../../support/python.sh"

need nvcc
need_python nvbench
need_nvml
nvidia 90
nvbench=$(echo "$pythons"/nvbench/lib/python3*/site-packages/cuda/bench/cu13/nvbench)
mkdir tests
cat >suite.cpp <<'END'
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <nvbench/benchmark.cuh>
#include <nvbench/create.cuh>
#include <nvbench/device_manager.cuh>
#include <nvbench/main.cuh>
#include <nvbench/state.cuh>
#include <stdexcept>
#include <string>

nvbench::device_info::device_info(int id) : m_id(id), m_prop{} {
  std::strcpy(m_prop.name, "Stand-in");
}
nvbench::device_manager::device_manager() {
  m_devices.emplace_back(0);
}
nvbench::device_info::memory_info nvbench::device_info::get_global_memory_usage() const {
  return {};
}

// The library's headers call these.
cudaError_t cudaSetDevice(int /*device*/) {
  return cudaSuccess;
}
cudaError_t cudaFree(void* /*memory*/) {
  return cudaSuccess;
}
cudaError_t cudaGetLastError() {
  return cudaSuccess;
}
cudaError_t cudaStreamDestroy(cudaStream_t /*stream*/) {
  return cudaSuccess;
}
cudaError_t cudaDeviceReset() {
  return cudaSuccess;
}

namespace {

void add(nvbench::state& state, const char* tag, double value) {
  auto& summary = state.add_summary(tag);
  summary.set_string("hide", "The tables need more than this program gives.");
  summary.set_float64("value", value);
}

void copy(nvbench::state& state) {
  const auto size = static_cast<double>(state.get_int64("Size"));
  if (size == 3) return state.skip("too large");
  add(state, "nv/cold/sample_size", 100);
  add(state, "nv/cold/time/gpu/mean", size / 1024);
  add(state, "nv/cold/time/gpu/stdev/relative", 0.125);
  add(state, "nv/cold/bw/global/bytes_per_second", 4096);
}

// Does what the variable MISHAP says.
void mishap(nvbench::state& state) {
  const char* variable = std::getenv("MISHAP");
  const std::string what = variable != nullptr ? variable : "";
  if (what == "skip") state.skip("no tensor cores");
  if (state.get_int64("Step") != 2) return;
  if (what == "throw") throw std::runtime_error("illegal address");
  if (what == "crash") std::abort();
  if (what == "exit") std::exit(0);
}

void on_the_cpu(nvbench::state& state) {
  state.set_cuda_stream(nvbench::make_cuda_stream_view(nullptr));
  state.add_element_count(1000);
  state.exec(nvbench::exec_tag::no_gpu, [](nvbench::launch&) { usleep(1000); });
}

}  // namespace

NVBENCH_BENCH(copy).add_int64_axis("Size", {1, 2, 3});
NVBENCH_BENCH(mishap).add_int64_axis("Step", {1, 2, 3});
NVBENCH_BENCH(on_the_cpu).set_name("2d [cpu]").set_is_cpu_only(true).set_timeout(0.1);

NVBENCH_MAIN
END
nvcc -std=c++17 -isystem "$nvbench/include" -c suite.cpp
g++ -s suite.o -L"$nvbench/lib" -lnvbench -Wl,-rpath,"$nvbench/lib" -Wl,--allow-shlib-undefined -o tests/suite
pack tests
same "$(inspect '.suites[].framework')" nvbench

for flag in -j1 --isolate --shuffle; do
  passes 3 $flag
  # The program exits with 0 after an exception in a state.
  for mishap in throw=failed crash=crashed exit=exited; do
    MISHAP=${mishap%=*} exits 1 ./gpu-tests $flag --json report.json
    ends_with '2 passed, 1 failed, 0 skipped'
    same "$(report '.tests[] | select(.name == "mishap") | .outcome')" "${mishap#*=}"
  done
done
MISHAP=throw exits 1 ./gpu-tests
mentions Step=2 'illegal address'
MISHAP=skip exits 0 ./gpu-tests --json report.json
same "$(result suite::mishap)" 'skipped: no tensor cores'
passes 1 'suite::2d [cpu]'
exits 1 ./gpu-tests -- --help
exits 1 ./gpu-tests -- -b missing
MISHAP=throw passes 1 -k mishap -- -b copy -b mishap -a Step=3

passes 3 --json report.json
same "$(report '.tests[] | select(.name == "copy") | .figures[] | select(.name | endswith("[Size=2]")) |
  .name, .unit, .value * 1024, .deviation / .value, .samples, .better')" \
  'gpu_time [Size=2] s 2 0.125 100 lower bytes_per_second [Size=2] B/s 4194304 0.125 100 higher'
same "$(report '.tests[] | select(.name == "2d [cpu]") | .figures | .[].name, .[0].value >= 0.001')" 'cpu_time items_per_second true'
