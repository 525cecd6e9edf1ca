#!/usr/bin/env bash
# --check fails a bundle that still needs its build machine, with or without a mount namespace.
source "$(dirname "$0")/../../support/project.sh"

need_sandbox
answering toolkit/cuda/lib/libpart.so 0
answering toolkit/cuda/lib/libhidden.so 0
program tests/a_test "int main(void) {
  char path[4096];
  sprintf(path, \"$PWD/toolkit/cuda/lib/lib%s.so\", getpid() ? \"hidden\" : \"\");
  return !dlopen(path, RTLD_NOW);
}" \
  toolkit/cuda/lib/libpart.so -Wl,-rpath,"$PWD/toolkit/cuda/lib"
pack tests
passes 1
exits 1 kpack bundle --tests tests --check
prints 'toolkit/cuda hidden'
prints 'check failed'
pack tests --check --trace -o tests/gpu-tests
prints 'check passed'

in_container() { sandbox --disable-userns --uid 1000 "$@"; }
exits 1 in_container kpack bundle --tests tests --check
mentions opened toolkit/cuda/lib/libhidden.so
exits 0 in_container kpack bundle --tests tests --check --lib toolkit/cuda/lib/libhidden.so

# The folder of a source that kpack builds is hidden too.
mkdir declared
touch declared/input
echo "int access(const char*, int); int main(void) { return access(\"$PWD/declared/input\", 0); }" >declared/a.c
printf '%s\n' 'format = 1' '[[suite]]' 'sources = ["declared/a.c"]' >kpack.toml
exits 1 kpack bundle --check
prints 'check failed'
