#!/usr/bin/env bash
# Tests compile on a host with no compiler: Triton brings its own, --tool brings others, and programs
# in packages run on the packed libc.
source "$(dirname "$0")/../../support/python.sh"

own_python
need_hosts glibc-2.17
need clang++
write "$site/triton/__init__.py" ''
program "$site/triton/bin/ptxas" '#include <gnu/libc-version.h>
int main(void) { return puts(gnu_get_libc_version()) < 0; }'
distribution triton
write tests/test_c.py <<'END'
import os, pathlib, subprocess, sys, sysconfig, triton
CC = os.environ.get("CC", "gcc")
def test_program_in_a_package():
    version = subprocess.check_output([pathlib.Path(triton.__file__).parent / "bin/ptxas"], text=True)
    assert "glibc " + version.strip() == os.confstr("CS_GNU_LIBC_VERSION")
def test_module(tmp_path):
    (tmp_path / "glue.c").write_text('#include <Python.h>\n'
        'static PyModuleDef module = {PyModuleDef_HEAD_INIT, "glue"};\n'
        'PyMODINIT_FUNC PyInit_glue(void) { return PyModule_Create(&module); }')
    include = sysconfig.get_path("include")
    subprocess.run([CC, "glue.c", "-O3", "-shared", "-fPIC", "-Werror", "-I", include, "-o", "glue.so"], cwd=tmp_path, check=True)
    subprocess.run([sys.executable, "-c", "import glue"], cwd=tmp_path, check=True)
    subprocess.run([CC, "-v"], check=True)
END
on_old_host() { on_host glibc-2.17 --setenv KPACK_CACHE_DIR '/w/a cache' "$@"; }
pack tests
exits 0 on_old_host -- ./gpu-tests
ends_with '2 passed, 0 failed, 0 skipped'
CC=clang pack tests
exits 0 on_old_host -- ./gpu-tests

rm -r "$site"/triton* tests/test_c.py
write tests/test_cpp.py <<'END'
import os, subprocess
def build(folder, source, *flags):
    (folder / "a.cpp").write_text(source)
    return subprocess.run([os.environ["CXX"], "a.cpp", *flags], cwd=folder).returncode == 0
def test_program(tmp_path):
    assert build(tmp_path, '#include <iostream>\n#include <thread>\nint main() { std::thread([] { std::cout << 42; }).join(); }', '-lutil', '-lstdc++fs')
    assert subprocess.check_output([tmp_path / "a.out"]) == b"42"
def test_would_do_without_a_header(tmp_path): build(tmp_path, "#include <gtest/gtest.h>", "-E", "-o", "/dev/null")
END
for compiler in g++ clang++; do
  pack tests --tool "$compiler"
  exits 1 on_old_host --setenv CXX "$compiler" -- ./gpu-tests -v
  same "$(outcomes)" 'test_program=PASSED test_would_do_without_a_header=FAILED'
  prints '--data /usr/include/gtest'
done
pack tests --tool g++ --data /usr/include/gtest
exits 0 on_old_host --setenv CXX "$(uname -m)-linux-gnu-g++" -- ./gpu-tests
