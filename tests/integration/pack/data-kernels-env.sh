#!/usr/bin/env bash
# --data, --kernels and --env reach the tests.
source "$(dirname "$0")/../../support/lib.sh"

mkdir -p tests inputs/deep kernels/sm_90
touch inputs/deep/a single 'with:colon' kernels/sm_90/k.cubin loose.ptx
answering lib/libanswer.so 1
asking tool 1 -Llib -lanswer -Wl,-rpath,"$PWD/lib"
cat >tests/test_it <<'TEST'
#!/bin/sh -ex
cd "$KPACK_ROOT"
ls inputs/deep/a elsewhere/x/deep/a single renamed into/single with:colon
ls "$KPACK_KERNEL_DIR/sm_90/k.cubin" "$KPACK_KERNEL_DIR/loose.ptx"
touch "$KPACK_OUTPUT_DIR/result"
test "$TEXT" = '[a,b] = $HOME 100% é'
test "$PLACE" = "$KPACK_ROOT/inputs"
test "$CALLER" = kept
./tool
TEST
chmod +x tests/test_it
pack tests --data inputs inputs:elsewhere/x --data single single:renamed single:into/ with:colon tool \
  --kernels kernels loose.ptx --env "TEXT=[a,b] = \$HOME 100% é" --env "PLACE=\${KPACK_ROOT}/inputs"
rm -r lib
TEXT=overridden CALLER=kept passes 1
