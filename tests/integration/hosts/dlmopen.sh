#!/usr/bin/env bash
# dlmopen can load a library into a new link namespace on every host.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts
program tests/a_test 'int main(void) {
    void* library = dlmopen(LM_ID_NEWLM, "libm.so.6", RTLD_NOW);
    if (!library) return puts(dlerror()), 1;
    return ((double (*)(double))dlsym(library, "sqrt"))(9) != 3;
  }'
pack tests
for host in "${all_hosts[@]}"; do exits 0 on_host "$host" ./gpu-tests; done
