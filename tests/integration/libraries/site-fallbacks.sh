#!/usr/bin/env bash
# The host's MPI and its dependencies are preferred to the packed MPI, unless --lib named that. The libraries are
# stand-ins, with a version that no real MPI has, since this machine may have MPI installed.
source "$(dirname "$0")/../../support/gpu.sh"

mpi() {
  library "$1/libopen-pal.so.999" "int part(void) { return $2; }"
  library "$1/libmpi.so.999" 'int part(void); int answer(void) { return part(); }' "$1/libopen-pal.so.999" -Wl,-rpath,"\$ORIGIN/../parts:\$ORIGIN"
}
mpi ours/lib 1
mpi site/lib 2
mkdir site/parts
mv site/lib/libopen-pal.so.999 site/parts/
program tests/a_test 'int answer(void); int main(void) { return answer() != atoi(getenv("WANTED")); }' \
  ours/lib/libmpi.so.999 -Wl,-rpath,"$PWD/ours/lib"
pack tests --lib ours/lib/libmpi.so.999 -o named
lacks fallbacks
pack tests
mentions fallbacks libmpi.so.999
rm -r ours

WANTED=1 passes 1
same "$(doctor '.libraries[] | .name, .path, .has_fallback')" 'libmpi.so.999 null true'
export LD_LIBRARY_PATH=$PWD/site/lib
WANTED=2 passes 1
same "$(doctor '.libraries[].path')" "$PWD/site/lib/libmpi.so.999"
WANTED=1 exits 0 ./named
