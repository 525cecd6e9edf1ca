#!/usr/bin/env bash
# --wheel wraps the bundle in a wheel that pip installs, named for its toolkit and tagged for its needs.
source "$(dirname "$0")/../../support/gpu.sh"

tags=py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.musllinux_1_1_x86_64
program tests/a_test 'int main(void) {}' -l:libz.so.1
pack tests --wheel --name Solver.Tests --build-id v1.02-RC1 --dry-run
prints "would write solver_tests-1.2rc1-$tags.whl"
same "$(ls)" tests
pack tests --wheel --name Solver.Tests --build-id v1.02-RC1 -o 'dist/solver, "tests"'
exits 0 /usr/bin/python3 -m wheel unpack "dist/solver_tests-1.2rc1-$tags.whl" # It checks RECORD.
pack tests --wheel --name Solver.Tests --build-id v1.02-RC1 -o dist/solver-tests
/usr/bin/python3 -m venv env
exits 0 env/bin/pip install --no-index --find-links dist solver-tests==1.2rc1
cmp dist/solver-tests env/bin/solver-tests
exits 0 env/bin/solver-tests
ends_with '1 passed, 0 failed, 0 skipped'
exits 0 env/bin/pip uninstall -y solver-tests
absent env/bin/solver-tests

pack tests --wheel --host-lib 'libz.so*'
test -f gpu_tests-0.0.0-py3-none-linux_x86_64.whl
rm gpu-tests
refused 1 nightly --tests tests --wheel --build-id nightly
mentions nightly version wheel
refused 1 'leave out .whl' --tests tests --wheel -o tests.whl
refused 1 a/b --tests tests --wheel --name a/b
mentions a/b name wheel

cuda_program cuda/a_test -gencode arch=compute_80,code=sm_80
pack cuda --wheel --name name --build-id 1.0.0
test -f "name_cu$(nvcc --version | sed -nE 's/.*release ([0-9]+).*/\1/p')-1.0.0-$tags.whl"
