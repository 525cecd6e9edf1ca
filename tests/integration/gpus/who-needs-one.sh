#!/usr/bin/env bash
# A suite needs a GPU if it contains device code, if it links a GPU runtime, or if kpack.toml says so.
source "$(dirname "$0")/../../support/gpu.sh"

cuda_program tests/kernel_test
answering lib/libcublas.so.13 0
answering lib/libnvrtc.so.13 0
answering lib/libnvrtc-builtins.so.13.0 0
answering lib/librocfft.so.0 0
library lib/libmedia.so.1 'int answer(void) { return dlopen("libcuda.so.1", RTLD_NOW) != 0; }'
for name in cublas.so.13 nvrtc.so.13 rocfft.so.0 media.so.1; do
  asking "tests/${name%%.*}_test" 0 "lib/lib$name" -Wl,-rpath,"$PWD/lib"
done
opening tests/driver_test libcuda.so.1 0
answering tests/libplugin.so 0 lib/libcublas.so.13 -Wl,-rpath,"$PWD/lib"
opening tests/plugin_test ./libplugin.so 0
cp tests/kernel_test tests/helper
cp tests/kernel_test tests/excused_test
script tests/wrapper_test './helper --all'
script tests/outer_test ./wrapper_test
script tests/plain_test true
script tests/says_test true
settings '[[suite]]' 'match = "says_test"' 'gpus = "all"' '[[suite]]' 'match = "excused_test"' 'gpus = "none"'
pack tests
same "$(inspect '.suites[] | "\(.id | sub("_test"; ""))=\(.platforms | join("+"))"')" \
  'cublas=nvidia driver=nvidia excused= kernel=nvidia media= nvrtc= outer=nvidia plain= plugin=nvidia rocfft=amd says=nvidia+amd wrapper=nvidia'
