# shellcheck shell=bash disable=SC2034,SC2154 # standing-list, which sources this, shares its variables.
# The pytest suites of the standing list. Besides what any recipe sets, each has an $environment,
# which is active on both sides, and may name the $tools with which its tests compile.
source "$root/scripts/lib/pythons.sh"

# --- The recipes

# PyTorch, through a backend that einops imports only when it meets a tensor.
recipe_einops() {
  shared_torch
  pypi_source einops 0.8.2
  tests=source/einops/tests variables=('EINOPS_TEST_BACKENDS=numpy,torch')
  keep_cases 'not torch_compile'
}

# torch.compile, which writes C++ and builds it during the test.
recipe_einops-compile() {
  install_packages g++ python3-dev
  shared_torch
  pypi_source einops 0.8.2
  tests=source/einops/tests variables=('EINOPS_TEST_BACKENDS=numpy,torch') tools=(g++)
  keep_cases torch_compile_for_layers
}

# Triton's kernels, in its interpreter. pytest's `pythonpath` setting finds the package.
recipe_liger-kernel() {
  shared_torch
  pypi_source liger_kernel 0.8.5
  tests=source/test variables=(TRITON_INTERPRET=1)
  keep_files softmax relu_squared mhc utils
}

# CUDA kernels in Numba's simulator. These tests are part of the package, so a copy of them runs.
recipe_numba() {
  own_python numba==0.68.1
  version=0.68.1 origin="PyPI's wheel of numba" tests=source/cudapy variables=(NUMBA_ENABLE_CUDASIM=1)
  mkdir source
  cp -r venv/lib/python3*/site-packages/numba/cuda/tests/cudapy source
  keep_files array array_args casting const_string constmem device_func dispatcher exception \
    intrinsics math matmul multiprocessing operator powi record_dtype reduction sync ufuncs
}

# OpenCL kernels, through the loader that the wheel brings.
recipe_pyopencl() {
  own_python pyopencl==2026.1.5 mako==1.4.3
  pypi_source pyopencl 2026.1.5
  rm -r source/pyopencl # It is not built, and the wheel has it.
  tests=source/test gpu=OpenCL
  keep_files wrapper enqueue_copy arrays_in_structs
}

# JAX, with absltest's classes in files that lie among the package's modules.
recipe_chex() {
  own_python jax==0.10.2 jaxlib==0.10.2 absl-py==2.5.1 cloudpickle==3.1.2 dm-tree==0.1.9
  pypi_source chex 0.1.92
  install_editable
  tests=source/chex
  keep_files asserts_internal chex dataclass dimensions fake restrict_backends variants warnings
}

# Entry points, which only the metadata of an editable install declares.
recipe_stevedore() {
  own_python sphinx==9.0.4
  pypi_source stevedore 5.10.0
  install_editable
  tests=source/stevedore/tests
}

# An editable install whose extension in C is built in its source folder.
recipe_zstandard() {
  install_packages gcc python3-dev
  own_python cffi==1.17.1 hypothesis==6.170.15
  pypi_source zstandard 0.25.0
  install_editable
  tests=source/tests
}

# The plugins of Hypothesis and pytest-benchmark. The settings file needs the second.
recipe_cattrs() {
  own_python hypothesis==6.170.15 pytest-benchmark==5.3.1 immutables==0.21 pyyaml==6.0.3 msgspec==0.21.1
  pypi_source cattrs 26.2.1
  install_editable
  tests=source/tests variables=(FAST=1 CI=1) # Few examples, and the same ones each time
}

# Data files of many kinds, read by pandas, Pillow and matplotlib, and a pytest within pytest.
recipe_pytest-regressions() {
  own_python pandas==3.1.1 pillow==13.0.0 matplotlib==3.11.2
  pypi_source pytest_regressions 2.11.0
  install_editable
  tests=source/tests
}

# --- Their steps

# Takes the one environment with PyTorch's CUDA build, which is too large to make for each recipe.
shared_torch() {
  pythons=$cache/pythons environment=../pythons/torch
  make_python venv torch "${usual_packages[@]}" torch==2.16.0 triton==3.9.0 transformers==5.23.0 einops==0.8.2
}

# own_python PACKAGE...: makes ./venv, with pytest, NumPy and those packages.
own_python() {
  pythons=$PWD environment=venv
  make_python venv venv "${usual_packages[@]}" "$@"
}

install_editable() { venv/bin/pip install -e ./source; }

# keep_files NAME...: removes the test files under $tests, except test_NAME.py and NAME_test.py.
keep_files() {
  local all names="${*}"
  all=$(test_files | wc -l)
  test_files | grep -vE "/(test_)?(${names// /|})(_test)?\.py$" | xargs -d '\n' rm
  part="$(test_files | wc -l) of $all files"
}
test_files() { find "$tests" -name 'test_*.py' -o -name '*_test.py'; }

# keep_cases EXPRESSION: has pytest, and so kpack, ignore all but the cases that -k would select.
# It is for a project that has no settings of its own for pytest.
keep_cases() {
  printf '[pytest]\naddopts = -k "%s"\n' "$1" >source/pytest.ini
  part=$(env "${variables[@]}" "$environment/bin/pytest" --collect-only -q "$tests" |
    sed -nE 's|^([0-9]+)/([0-9]+) tests collected.*|\1 of \2 cases|p')
}
