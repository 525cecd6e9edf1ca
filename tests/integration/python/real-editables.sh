#!/usr/bin/env bash
# An editable install of each common build backend has all its modules, whether a test names them or not.
source "$(dirname "$0")/../../support/python.sh"

own_python
need_python backends
need_hosts glibc-2.28
backends=$(echo "$pythons"/backends/lib/python3*/site-packages)
# project NAME BACKEND LINE...: writes NAME/pyproject.toml, and a C module NAME/core.c.
project() {
  write "$1/pyproject.toml" '[build-system]' 'requires = []' "build-backend = '$2'" '[project]' "name = 'the-$1'" "version = '1'" "${@:3}"
  write "$1/core.c" '#include <Python.h>' 'static PyModuleDef module = {PyModuleDef_HEAD_INIT, "core"};' \
    'PyMODINIT_FUNC PyInit_core(void) { return PyModule_Create(&module); }'
}

project setup setuptools.build_meta '[tool.setuptools]' "packages = ['top', 'top.kernels', 'acme.ops']" "package-dir = {'top.kernels' = 'elsewhere'}"
for folder in top elsewhere acme/ops; do write "setup/$folder/__init__.py" ''; done
project hatch hatchling.build '[tool.hatch.build.targets.wheel]' "packages = ['src/hatched']"
write hatch/src/hatched/__init__.py ''
project scikit scikit_build_core.build '[tool.scikit-build]' "wheel.packages = ['src/kit']"
write scikit/src/kit/__init__.py ''
write scikit/CMakeLists.txt 'cmake_minimum_required(VERSION 3.18)' 'project(kit C)' 'find_package(Python COMPONENTS Interpreter Development.Module)' \
  'python_add_library(core MODULE core.c WITH_SOABI)' 'install(TARGETS core DESTINATION kit)'
project meson mesonpy
write meson/mesoned/__init__.py ''
write meson/meson.build "project('m', 'c')" "py = import('python').find_installation(pure: false)" \
  "py.install_sources('mesoned/__init__.py', subdir: 'mesoned')" "py.extension_module('core', 'core.c', install: true, subdir: 'mesoned')"
PATH=$PATH:$pythons/backends/bin
PYTHONPATH=$backends exits 0 python -m pip install --no-build-isolation --no-deps --no-index -e setup -e hatch -e scikit -e meson

write tests/test_a.py <<'END'
import importlib, os
def test_a():
    for name in os.environ["MODULES"].split(): importlib.__import__(name)
END
pack tests
exits 0 on_host glibc-2.28 --setenv MODULES 'top.kernels acme.ops hatched kit.core mesoned.core' -- ./gpu-tests

# The same holds in the tests' own project.
for pair in setup:top.kernels,acme.ops scikit:kit.core meson:mesoned.core; do
  name=${pair%:*}
  write "$name/tests/test_a.py" "def test_a(): import ${pair#*:}"
  (cd "$name" && pack tests --python-imports-only -o ../gpu-tests)
  exits 0 on_host glibc-2.28 ./gpu-tests
done
(cd scikit && refused 1 --host-module --tests tests --python host)
for name in setup meson; do
  (cd "$name" && pack tests --python host -o ../gpu-tests)
  KPACK_PYTHON=$pythons/plugins/bin/python passes 1
done
