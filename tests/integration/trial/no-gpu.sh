#!/usr/bin/env bash
# Without a GPU, the hardware trial says so, calls no row ok, and still notices a bundle that differs.
source "$(dirname "$0")/../../support/gpu.sh"

need nvcc
export CUDA_VISIBLE_DEVICES='' TMPDIR=$PWD/tmp
mkdir tmp carried

# The files that the manual says to copy are enough.
tar -c -C "$root" scripts/gpu-check scripts/lib/trial scripts/lib/cuda.sh | tar -x -C carried
trial() { carried/scripts/gpu-check --vendor nvidia "$@"; }

exits 3 trial --output plain --python /nowhere/python kernel/native python/torch
mentions 'GPUs: none' 'no GPU'
mentions kernel/native warm 'not run' 'no GPU'
mentions python/torch 'not run' Python
mentions '0 ok, 0 differ, 0 failed, 3 not run'
cmp "$out" plain/table.md
same "$(query '.format, .can_run' plain/doctor.json)" 'kpack-doctor false'
grep -q '^result: cudaError' plain/logs/kernel-native.log
silent ls -A tmp

# This kpack packs a test that passes in the place of the kernel's test, which fails here.
cat >swapping-kpack <<'END'
#!/bin/sh
[ -e tests/kernel_test ] || exec kpack "$@"
mkdir swapped && cp /bin/true swapped/kernel_test
exec kpack bundle --tests swapped -o bundle
END
chmod +x swapping-kpack
exits 1 trial --output swapped --kpack ./swapping-kpack kernel/native
mentions kernel/native '| failed' '| passed' DIFFERS

# This kpack makes only lean bundles, so the bundle that should be full loads the toolkit's NVRTC.
script lean-kpack 'case $* in --version | *lean*) exec kpack "$@" ;; esac; exec kpack "$@" --flavor lean'
exits 1 trial --output lean --kpack ./lean-kpack rtc
mentions rtc/full DIFFERS host libnvrtc
mentions rtc/lean compiled 'not run'

exits 3 trial --output pruned pruned/blas
mentions pruned/blas 'not run' 'both sides end alike'
grep -qE 'pruned .* MB of code that is not for sm_90' pruned/logs/pruned-blas.log

script refusing-kpack '[ "$*" = --version ]'
exits 1 trial --output refused --kpack ./refusing-kpack doctor/gpus
mentions doctor/gpus FAILED 'could not pack'

exits 4 trial --output plain
prints 'not empty'
exits 4 trial kernel/nativ
prints 'no row kernel/nativ'
