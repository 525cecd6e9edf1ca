#!/usr/bin/env bash
# An aarch64 bundle passes under qemu, including a death test, whether the host's glibc is older, the same or absent.
source "$(dirname "$0")/../../support/aarch64.sh"

answering build/lib/libanswer.so 42
link=(-Lbuild/lib -lanswer "-Wl,-rpath,$PWD/build/lib")
program build/tests/tools/helper 'int answer(void); int main(void) { printf("%d\n", answer()); }' "${link[@]}"
library build/tests/plugins/plugin.so 'int answer(void); int plugin(void) { return answer(); }' "${link[@]}"
aarch64-linux-gnu-g++ -std=c++20 "$root/tests/fixtures/portability_test.cpp" -o build/tests/portability_test \
  -L"$KPACK_DEV_CACHE/cross/usr/lib/aarch64-linux-gnu" -lgtest_main -lgtest
echo input | install -D -m 644 /dev/stdin build/tests/data/input.txt

# Some versions of qemu turn the environment round, so one case fails even in place.
run=(-v) count=13
if ! qemu-aarch64-static -L /usr/aarch64-linux-gnu build/tests/portability_test --gtest_filter='*ItWasGiven' >"$out"; then
  prints '1 FAILED TEST'
  run+=(-k 'not ItWasGiven') count=12
fi

# The cross compiler's glibc has no locales, and gets those of a host whose own is newer.
pack build/tests -o older
pack build/tests --sysroot "$KPACK_DEV_CACHE/hosts/aarch64-glibc-2.41"
same "$(inspect '.machine, .target.machine, .target.oldest_kernel')" 'aarch64 aarch64 3.10'
refused 1 'too old' --tests build/tests/tools/helper --sysroot "$KPACK_DEV_CACHE/hosts/aarch64-glibc-2.17"
refused 1 x86-64 --tests build/tests --sysroot "$KPACK_DEV_CACHE/hosts/glibc-2.41"
mentions 'for x86-64' 'for aarch64'
# Where qemu emulates large pages, the part of the last one that lies past a file's end is not there.
mkdir padded && cp -a /usr/aarch64-linux-gnu/lib padded/
truncate -s %65536 padded/lib/ld-linux*
pack build/tests --sysroot padded -o large-pages
refused 1 '--check runs' --tests build/tests --check
rm -r build

for host in aarch64-glibc-2.17 aarch64-glibc-2.41; do
  exits 0 on_aarch64 "$host" --setenv LANG C.UTF-8 --setenv HOST_GLIBC "${host##*-}" -- ./gpu-tests "${run[@]}"
  ends_with "$count passed, 0 failed, 0 skipped"
  prints 'SelfDeathTest.Threadsafe PASSED'
done
exits 0 on_aarch64 aarch64-glibc-2.41 --setenv LANG C.UTF-8 --setenv HOST_GLIBC 2.41 -- ./older "${run[@]}"
ends_with "$count passed, 0 failed, 0 skipped"
exits 0 on_aarch64 empty --setenv LANG C.UTF-8 -- ./gpu-tests -j 2 "${run[@]}"
ends_with "$((count - 1)) passed, 0 failed, 1 skipped"

# Pages of 64 KiB.
exits 0 kpack extract gpu-tests files
same "$(readelf -lW gpu-tests files/kpack-probe files/loader/* | awk '$1 == "LOAD" { print $NF }' | sort -u)" 0x10000
exits 0 on_aarch64 empty --setenv QEMU_PAGESIZE 65536 -- ./large-pages -k 'Death or Plugin'
ends_with '2 passed, 0 failed, 0 skipped'

# What only a script starts says nothing of the bundle's CPU.
program helpers/helper 'int main(void) {}'
script scripts/a_test helpers/helper
pack scripts --data helpers
mentions warning helpers/helper aarch64 'as data'
pack scripts --data helpers --sysroot /usr/aarch64-linux-gnu
lacks warning
# qemu has no ptrace, so the host's static shell cannot be watched.
exits 0 on_aarch64 aarch64-glibc-2.17 --setenv KPACK_UNWATCHED 1 -- ./gpu-tests
