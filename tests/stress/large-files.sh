#!/usr/bin/env bash
# A payload of over 4 GiB, with a file of over 8 GiB. It is too slow for CI, so scripts/stress runs it.
source "$(dirname "$0")/../support/lib.sh"

mkdir tests
head -c 64M /dev/urandom >noise
for _ in {1..70}; do cat noise; done >tests/large
truncate -s 8300M tests/large
echo 'the end' >>tests/large
chmod a-w tests/large
script tests/a_test "test \"\$(cksum <large)\" = '$(cksum <tests/large)'"
pack tests
(($(stat -c %s gpu-tests) > 4 * 1024 ** 3)) || fail 'the payload is too small to show anything'
exits 0 kpack verify gpu-tests
passes 1
echo "a file of $(stat -c %s tests/large) bytes, in a bundle of $(stat -c %s gpu-tests), arrived whole"

rm -r tests "$KPACK_CACHE_DIR"
truncate -s 700M noise
library lib/liblarge.so 'asm(".section .rodata; .incbin \"noise\"; .text"); int answer(void) { return 1; }'
asking tests/a_test 1 lib/liblarge.so -Wl,-rpath,"$PWD/lib"
pack tests
mv lib elsewhere
passes 1
cmp elsewhere/liblarge.so "$(find "$KPACK_CACHE_DIR" -name liblarge.so)"
echo "a library of $(stat -c %s elsewhere/liblarge.so) bytes arrived whole, and was loaded"
