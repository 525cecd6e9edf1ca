#!/usr/bin/env bash
# `kpack debug` names the target's own libraries as missing, and refuses what does not fit the bundle.
source "$(dirname "$0")/../../support/cores.sh"

crashing_tests
pack tests
export CORES=$PWD/cores
debug() { kpack debug "$@" -- -nx -batch -ex bt; }

# This machine has a file at the path of the target's driver, which must not be taken for it.
answering "$scratch/host/libdriver.so" 1 -g
DRIVER=$scratch/host/libdriver.so take_core whole ./gpu-tests
exits 0 debug gpu-tests whole
shows_the_crash
prints "target's own"
mentions "  $scratch/host/libdriver.so"
exits 1 kpack debug gpu-tests whole -- -nx -batch -ex 'info address answer'
prints 'No symbol "answer"'
exits 0 kpack debug gpu-tests whole -- -nx -batch -iex "set solib-search-path $scratch/host" -ex 'info address answer'
prints '"answer" is a function'

exits 4 debug whole gpu-tests
mentions 'hint: ' 'kpack debug gpu-tests whole'
touch nothing
for path in tests/crash_test tests nothing; do
  exits 1 debug gpu-tests "$path"
  mentions "$path" 'not a core'
done
head -c 200 whole >stump
exits 1 debug gpu-tests stump
mentions stump 'cut short'
head -c $(($(stat -c %s whole) / 2)) whole >half
exits 0 kpack debug gpu-tests half -- -nx -batch -ex 'echo opened\n'
mentions half 'cut short'
prints opened

cp whole foreign
[[ $(uname -m) == x86_64 ]] && machine='\xb7' || machine='\x3e'
printf '%b' "$machine" | dd of=foreign bs=1 seek=18 conv=notrunc status=none
exits 1 debug gpu-tests foreign
mentions aarch64 x86-64

mkdir cores
(cd cores && exits 139 sh -c 'sh -c "kill -SEGV \$\$"; exit $?')
exits 1 debug gpu-tests cores/core*
prints 'not a packed program'
rm -r cores

crashing_tests -O1
pack tests
exits 1 debug gpu-tests whole
mentions 'another build' libplug.so
mv tests/crash_test tests/other_test
pack tests
exits 1 debug gpu-tests whole
mentions crash_test 'not in gpu-tests'

crashing_tests -Wl,--build-id=none
pack tests
take_core unmarked ./gpu-tests
exits 0 debug gpu-tests unmarked
shows_the_crash
mentions 'no build id' libplug.so
