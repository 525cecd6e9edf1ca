#!/usr/bin/env bash
# A wheel with a build for each of several CUDA versions runs with any driver that one of them fits.
source "$(dirname "$0")/../../support/python.sh"

own_python
write "$site/many/__init__.py" ''
for version in 12 13; do
  library "lib/libcudart.so.$version" 'int x;'
  library "$site/many/libmany_cuda${version}0.so" 'int x;' "lib/libcudart.so.$version" -Wl,-rpath,"$PWD/lib"
done
distribution many
write tests/test_a.py 'import many' 'def test_a(): pass'
pack tests
nvidia 90
STANDIN_CUDA=12080 passes 1
STANDIN_CUDA=11080 exits 3 ./gpu-tests

mv "$site"/many/lib{many_cuda130,other}.so
distribution many
pack tests
STANDIN_CUDA=12080 exits 3 ./gpu-tests
