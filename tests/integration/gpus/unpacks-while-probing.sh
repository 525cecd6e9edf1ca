#!/usr/bin/env bash
# A first run unpacks its libraries while it waits for the driver. A refusal leaves no unfinished file.
source "$(dirname "$0")/../../support/gpu.sh"

library lib/liblarge.so 'const char filling[20000000] = {1}; int answer(void) { return filling[0]; }'
asking tests/a_test 1 lib/liblarge.so -Wl,-rpath,"$PWD/lib"
pack tests
rm -r lib
is_unpacked() { compgen -G "$KPACK_CACHE_DIR/v1/trees/*/system$PWD/lib/liblarge.so" >/dev/null; }

nvidia 90
exits 0 ./gpu-tests --doctor
silent find "$KPACK_CACHE_DIR" -name liblarge.so

STANDIN_INIT=hang KPACK_PROBE_TIMEOUT=0 ./gpu-tests --require-gpu >log 2>&1 &
wait_until is_unpacked
kill -KILL $!
exits 137 wait $! 2>/dev/null
passes 1

rm -r "$KPACK_CACHE_DIR"
STANDIN_INIT=100 exits 3 ./gpu-tests --require-gpu
silent ls -A "$KPACK_CACHE_DIR/v1/runs"
passes 1
