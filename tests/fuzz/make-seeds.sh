#!/usr/bin/env bash
# Makes each fuzz target's first inputs with kpack, the compilers and the fixtures, in $1/TARGET.
source "$(dirname "$0")/../support/gpu.sh"

seeds=$1
mkdir -p "$seeds"/{bundle,elf,expression,fatbin,framework,offload,report}
joined() { cat "$1" && for part in "${@:2}"; do printf '\n==\n' && cat "$part"; done; }

echo '__attribute__((global)) void k(int* p) { *p = 1; }' | tee k.hip >k.cu
for form in fatbin cubin ptx; do nvcc "-$form" -arch=sm_90a k.cu -o "$seeds/fatbin/$form"; done
nvcc -fatbin -Xfatbin -compress-all -gencode 'arch=compute_80,code=[sm_80,compute_80]' k.cu -o "$seeds/fatbin/packed"
hip=(clang++-19 -x hip --cuda-device-only -nogpulib -nogpuinc --offload-arch=gfx90a:xnack+ k.hip)
"${hip[@]}" --offload-arch=gfx1100 -o "$seeds/offload/plain"
"${hip[@]}" --offload-compress -o "$seeds/offload/packed"
"${hip[@]}" --no-gpu-bundle-output -o "$seeds/offload/object"

small=(-s '-Wl,-z,noseparate-code,-z,norelro')
answering "$seeds/elf/libanswer.so.1" 1 "${small[@]}" -Wl,--default-symver
asking "$seeds/elf/program" 1 "$seeds/elf/libanswer.so.1" "${small[@]}" -Wl,-rpath,"$seeds/elf"
objcopy --add-section ".nv_fatbin=$seeds/fatbin/packed" --add-section ".hip_fatbin=$seeds/offload/packed" \
  "$seeds/elf/libanswer.so.1" "$seeds/elf/with-kernels"
printf '\x81\xb2kpack_search_paths\x91\xa3a/b' >marker
objcopy --add-section .rocm_kpack_ref=marker "$seeds/elf/libanswer.so.1" "$seeds/elf/split"
head -c 4096 /etc/ld.so.cache >"$seeds/elf/cache"

# take_apart BUNDLE writes its manifest, index and payload.
take_apart() {
  local start middle end
  read -r start middle end < <(tail -c 96 "$1" | od -An -tu8 -N 24 -w24)
  dd if="$1" iflag=skip_bytes,count_bytes skip="$start" count=$((middle - start)) status=none >payload
  dd if="$1" iflag=skip_bytes,count_bytes skip=$((middle + 8)) count=$((end - middle - 8)) status=none | zstd -d >index
  tail -c +$((end + 9)) "$1" | head -c -104 | zstd -d >manifest
}
install -D "$seeds/elf/program" tests/a_test
pack tests --kernels "$seeds/fatbin"
take_apart gpu-tests
mv manifest rich
for bundle in "$root"/tests/compatibility/*/bundle; do
  version=$(basename "$(dirname "$bundle")")
  cp "$bundle" "$seeds/bundle/whole-$version"
  take_apart "$bundle"
  joined manifest index payload >"$seeds/bundle/open-$version"
  jq -c '.suites[].path = "" | .relocations = {}' rich | joined - index payload >"$seeds/bundle/rich-$version"
done

# output NAME FIXTURE ARGUMENT...
output() {
  : >report
  { "$fixtures/$2" "${@:3}" || true; } >console 2>&1
  joined console report >"$seeds/framework/$1"
}
output gtest-run gtest_features --gtest_output=xml:"$PWD/report.xml"
cat report.xml >>"$seeds/framework/gtest-run"
output gtest-list gtest_features --gtest_list_tests
output doctest doctest_features -r=xml -o=report
output catch2-run catch2-v3_features -r xml -o report
output catch2-list catch2-v3_features --list-tests -r xml -o report
output catch2-v2-list catch2-v2_features --list-tests --list-test-names-only
output google-benchmark google-benchmark_features --benchmark_out=report --benchmark_repetitions=2
output boost-list boost-test_features --list_content=DOT
output boost-log boost-test_features --log_level=test_suite --log_sink=report
output boost-report boost-test_features --report_format=XML --report_level=detailed --report_sink=report
# shellcheck disable=SC2016 # The backquotes are Markdown's.
printf '%s\n' '## [0] `a` (1 configurations)' == 'Run:  [1/2] a [Device=0]' 'Fail: b' 'Run:  [2/2] c []' '```' >"$seeds/framework/nvbench-log"
printf '%s\n' '' == '{"meta":{"version":{"json":{"major":1}}},"benchmarks":[{"name":"a","states":[{"name":"Device=0","is_skipped":false,' \
  '"summaries":[{"tag":"nv/cold/time/gpu/mean","data":[{"name":"value","type":"float64","value":"1"}]}]}]}]}' >"$seeds/framework/nvbench-report"
printf '%s\n' '' == '{"event":"list","cases":[{"name":"a.py::b","group":"","defect":""}]}' \
  '{"event":"begin","name":"a.py::b"}' '{"event":"result","name":"a.py::b","outcome":"passed","seconds":1,"final":true}' \
  '{"event":"list"}' '{"event":1}' '{"event":"end","stopped":false}' >"$seeds/framework/pytest"

echo -n 'gemm and not (large or Slow[1]) or a::b' >"$seeds/expression/keywords"
printf '%s\r\n' '[sm_9*,gfx90a] suite::A.*  # why' "valgrind 'a b' \"c\\\"\"" >"$seeds/expression/lines"
echo -n '1.5 GiB' >"$seeds/expression/size"

cp "$root/tests/compatibility/1/report.json" "$seeds/report/run"
jq '.tests[].figures = [{name: "t", unit: "s", value: 2, deviation: 0.1, noise: 0.1, samples: 5, better: "lower", gpus: []}]' \
  "$seeds/report/run" >"$seeds/report/figures"
exits 1 kpack merge "$seeds/report/run" missing --json "$seeds/report/merged"
printf '%s\n' 'ca PASSED (0.1 s)' foutput/a/b dtext freport.json 'd{}' x0 >"$seeds/report/wire"
