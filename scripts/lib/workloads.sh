# shellcheck shell=bash disable=SC2154
# Builds workloads S and L for scripts/bench, once. files/ holds just what kpack packed of L.

source "$root/scripts/lib/cuda.sh"

# workload NAME LIBRARY...
workload() {
  local cuda
  cuda=$(cuda_toolkit)
  mkdir "$1"
  g++ -O2 -std=c++20 -I"$root/samples" "$root"/samples/{cpu/reference_test,common/reference}.cpp \
    -o "$1/reference_test" -lgtest -lgtest_main \
    -L"$cuda/lib64" -Wl,-rpath,"$cuda/lib64" -Wl,--no-as-needed "${@:2}"
  cp -r "$root/samples/cpu/data" "$1/"
  kpack bundle --tests "$1" -o "$1.bundle" >/dev/null
}

# run_unpacked FOLDER: the program of the current folder, on the libraries of a copy of files/.
run_unpacked() { LD_LIBRARY_PATH=$1/$library_folder ./reference_test; }

write_kpack_toml() { printf '%s\n' 'format = 1' '[[suite]]' 'match = "*"' "$@" >kpack.toml; }

if [[ ! -d files ]]; then
  command -v nvcc >/dev/null || die "workloads S and L need nvcc, cuBLAS and cuRAND"
  say "Building workloads S and L"
  workload S -lcudart
  workload L -lcudart -lcublas -lcublasLt -lcurand
  kpack extract L.bundle files >/dev/null
  library_folder=$(dirname "$(find files -name 'libcublas.so*' -printf '%P\n' | head -n 1)")
fi
