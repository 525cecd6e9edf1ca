#!/usr/bin/env bash
# A lean bundle finds a toolkit that is new enough on the target. The libraries are stand-ins.
source "$(dirname "$0")/../../support/gpu.sh"

need_hosts glibc-2.28
toolkit() {
  answering "$1/libcurand.so.$2" "$3" -Wl,-soname,libcurand.so.99 -nostdlib
  ln -s "libcurand.so.$2" "$1/libcurand.so.99"
}
toolkit build/lib 99.4.0.35 0
program tests/a_test 'int answer(void); int main(void) { return answer() != atoi(getenv("WANTED")); }' \
  build/lib/libcurand.so.99 -Wl,-rpath,"$PWD/build/lib"
script tests/cpu_test true
pack tests --flavor lean
same "$(inspect '.host_needs[] | select(.name == "libcurand.so.99") | .oldest_version, .needed_by')" '99.4 a_test'
silent inspect '.files[].path | select(test("curand"))'
rm -r build
toolkit old/lib64 99.3.7.77 1
toolkit new/lib64 99.10.0.1 2
toolkit opt/rocm-7/lib 99.4.0.0 3
pip=venv/lib/python3.12/site-packages
answering $pip/nvidia/curand/lib/libcurand.so.99 4 -nostdlib
mkdir $pip/nvidia_curand_cu13-99.5.0.1.dist-info
echo 'nvidia/curand/lib/libcurand.so.99,sha256=x,1' >$pip/nvidia_curand_cu13-99.5.0.1.dist-info/RECORD

there() { exits "$1" on_host glibc-2.28 --setenv KPACK_ALLOW_NO_GPU 1 "${@:2}" -- ./gpu-tests; }
there 3
mentions a_test libcurand.so.99 99.4
mentions 'hint: ' CUDA_HOME
exits 0 on_host glibc-2.28 ./gpu-tests cpu_test
there 3 --setenv CUDA_HOME /w/old
mentions /w/old/lib64/libcurand.so.99 99.3
there 0 --setenv WANTED 2 --setenv CUDA_HOME /w/new --setenv VIRTUAL_ENV /w/venv
there 0 --setenv WANTED 2 --setenv LD_LIBRARY_PATH /w/old/lib64:/w/new/lib64
there 0 --setenv WANTED 3 --ro-bind "$PWD/opt" /opt
there 0 --setenv WANTED 4 --setenv CUDA_HOME /w/old --setenv VIRTUAL_ENV /w/venv
there 0 --setenv WANTED 4 --setenv PATH /w/venv/bin:/bin

# What --lib names is packed, and a plugin's library is looked for as a program's is.
toolkit build/lib 99.4.0.35 0
pack tests --flavor lean --lib libcurand.so.99
there 0 --setenv WANTED 0
library more/libplugin.so '' build/lib/libcurand.so.99 -Wl,-rpath,"$PWD/build/lib"
opening more/b_test ./libplugin.so 0
pack more --flavor lean
there 3
prints 'b_test needs libcurand.so.99'
