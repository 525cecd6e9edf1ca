#!/usr/bin/env bash
# gdb stops in a library that is opened with dlopen, and in its constructor, however gdb was started.
source "$(dirname "$0")/../../support/lib.sh"

need gdb
library tests/libplug.so 'int calls; __attribute__((constructor)) void prepare(void) { calls = 1; }
  void launch(void) { ++calls; }' -g
program tests/plug_test '#include <sys/prctl.h>
  __thread int mine = 42;
  volatile int is_waiting;
  int main(int argc, char** argv) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    is_waiting = argc > 1;
    if (is_waiting) printf("%d\n", getpid()), fflush(stdout);
    while (is_waiting) usleep(1000);
    for (int round = 0; round < 2; ++round) {
      void* plug = dlopen("./libplug.so", RTLD_NOW);
      ((void (*)(void))dlsym(plug, "launch"))();
      dlclose(plug);
    }
  }' -g
printf '%s\n' 'set breakpoint pending on' 'break prepare' 'break launch' >tests/stops.gdb
printf '%s\n' 'print mine' 'info sharedlibrary' continue continue continue continue >tests/go-on.gdb
script tests/gdb_test 'gdb -nx -batch -x stops.gdb -ex run -x go-on.gdb ./plug_test'
pack tests
mv tests gone

stopped_in_both_rounds() {
  same "$(grep -oP '^Breakpoint [0-9.]+, \K\w+' "$out" | xargs)" 'prepare launch prepare launch'
  prints '= 42'
  prints 'exited normally'
  mentions "$KPACK_CACHE_DIR" /ld-linux # The packed ld.so, and not the host's.
  lacks 'dynamic linker breakpoint'
  lacks 'outside of ELF segments'
}

exits 0 ./gpu-tests --exec gdb -nx -batch -x stops.gdb -ex run -x go-on.gdb --args plug_test
stopped_in_both_rounds
exits 0 ./gpu-tests -s gdb_test
stopped_in_both_rounds
# gdb turns to the libthread_db beside libc if the host's is of another glibc.
exits 0 ./gpu-tests --debugger plug_test -- -nx -batch -ex "set libthread-db-search-path \$pdir" \
  -x gone/stops.gdb -ex run -x gone/go-on.gdb
stopped_in_both_rounds
mentions "$KPACK_CACHE_DIR" libthread_db

./gpu-tests --exec plug_test wait >pid &
runner=$!
clean_up() { kill "$runner" 2>/dev/null || true; }
wait_until test -s pid
exits 0 gdb -nx -batch -cd "/proc/$(cat pid)/cwd" -p "$(cat pid)" -x stops.gdb -ex 'set var is_waiting = 0' -ex continue -x go-on.gdb
stopped_in_both_rounds
wait "$runner"

# Newer versions of gdb drop a breakpoint that lies within a section of the shim.
shim=$(echo "$KPACK_CACHE_DIR"/v1/trees/*/loader/shim)
same "$(objdump -h "$shim" | awk '$2 == ".debugger_hook" { print $3 }')" 00000000
