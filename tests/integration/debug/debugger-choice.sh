#!/usr/bin/env bash
# --debugger chooses the vendor's debugger for a GPU suite, and says what it cannot debug.
source "$(dirname "$0")/../../support/gpu.sh"

need gdb
for name in cpu nvidia amd; do program "tests/${name}_test" 'int main(void) {}' -g; done
program tests/static_test 'int main(void) {}' -g -static
script tests/script_test true
settings '[[suite]]' 'match = "nvidia_test"' 'platform = "nvidia"' 'gpus = 1' \
  '[[suite]]' 'match = "amd_test"' 'platform = "amd"' 'gpus = 1'
pack tests
for path in cuda/bin/cuda-gdb bin/rocgdb 'bin/my gdb'; do
  script "$path" "echo 'this is ${path##*/}'; exec $(command -v gdb) \"\$@\""
done
debug() { PATH=${search:-$PATH} ./gpu-tests --debugger "$1" -- -nx -batch -ex 'break main' -ex run; }
stops_with() {
  exits 0 debug "$2"
  same "$(sed -n 's/^this is //p' "$out")" "$1"
  prints 'Breakpoint 1, main'
}

export CUDA_HOME=$PWD/cuda
mkdir cuda/empty
search=$PWD/bin:$PATH stops_with rocgdb amd_test
search=$PWD/bin:$PATH stops_with '' cpu_test
search=$PWD/cuda/empty stops_with cuda-gdb nvidia_test
KPACK_DEBUGGER="'bin/my gdb' -q" stops_with 'my gdb' nvidia_test
KPACK_DEBUGGER=no-such-gdb exits 4 debug cpu_test
mentions KPACK_DEBUGGER no-such-gdb
search=$PWD/cuda/empty exits 3 debug cpu_test
mentions 'hint: ' KPACK_DEBUGGER

exits 4 debug script_test
mentions 'hint: ' '--exec sh -x script_test'
exits 0 ./gpu-tests --exec sh -x script_test
prints '+ true'
exits 3 debug static_test
mentions 'hint: ' KPACK_UNWATCHED
KPACK_UNWATCHED=1 stops_with '' static_test
