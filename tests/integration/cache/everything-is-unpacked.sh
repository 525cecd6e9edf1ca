#!/usr/bin/env bash
# A result does not depend on what else is selected, or on what ran before.
source "$(dirname "$0")/../../support/gpu.sh"

has() { [[ $(find "$KPACK_CACHE_DIR" -path "*/trees/*/$1" -type f) ]]; }

# The library takes a backend from a folder beside itself, if one is there. Only the other suite links it.
answering lib/backends/libbackend.so 41
library lib/libcore.so 'int compute(void) {
  Dl_info self;
  char path[4096];
  dladdr(compute, &self);
  strcpy(basename(strcpy(path, self.dli_fname)), "backends/libbackend.so");
  void* backend = dlopen(path, RTLD_NOW);
  return backend ? ((int (*)(void))dlsym(backend, "answer"))() : 42;
}'
program tests/a/plugin_test 'int compute(void); int main(void) { return compute() != 41; }' lib/libcore.so -Wl,-rpath,"$PWD/lib"
asking tests/b/other_test 41 lib/backends/libbackend.so -Wl,-rpath,"$PWD/lib/backends"
program tests/a/reader_test 'int main(void) { return system(getenv("DO")) != 0; }'
{ echo golden && head -c 2000000 /dev/zero; } >tests/b/input
pack tests
rm -r lib

exits 0 ./gpu-tests --doctor
silent find "$KPACK_CACHE_DIR" -name libcore.so
passes 1 a/plugin_test
rm -r "$KPACK_CACHE_DIR"
DO='grep -q golden ../?/in*t && ../?/oth*' passes 1 a/reader_test

# Side files come only for the GPUs that are there. The library is a stand-in.
need_sandbox
answering rocm/lib/librocblas.so.4 1
for name in common gfx90a gfx942; do install -Dm644 /dev/null "rocm/lib/rocblas/library/$name.dat"; done
asking gpu/a_test 1 rocm/lib/librocblas.so.4 -Wl,-rpath,"$PWD/rocm/lib"
pack gpu
amd_topology 90402
exits 0 on_amd ./gpu-tests
has common.dat
has gfx942.dat
silent find "$KPACK_CACHE_DIR" -name gfx90a.dat
