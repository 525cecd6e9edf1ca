#!/usr/bin/env bash
# An extension that was built in place comes with its libraries, for the packed Python and for the
# target's. Its kernels count in --doctor and --arch, and those of a wheel do not.
source "$(dirname "$0")/../../support/python.sh"

own_python
need nvcc
need_python 3.8
need_hosts glibc-2.28
answering "$site/vendor/lib/libc10.so" 1
write "$site/vendor/__init__.py" 'import ctypes' 'ctypes.CDLL(__path__[0] + "/lib/libc10.so")'
write k.cu '__global__ void k(int* p) { *p = 1; } void go() { k<<<1, 1>>>(0); }'
nvcc -gencode arch=compute_90,code=sm_90 -Xcompiler -fPIC -c k.cu -o k.o
nvcc -shared -gencode arch=compute_80,code=sm_80 -Xcompiler -fPIC k.cu -o "$site/vendor/lib/libfor80.so"
distribution vendor
library outside-packages/libhelper.so.1 'int helper(void) { return 40; }'

mkdir -p project/src/fast && cd project || exit
write ../ops.c '#include <Python.h>' 'int answer(void), helper(void);' 'static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_ops"};' \
  'PyMODINIT_FUNC PyInit__ops(void) { PyObject* m = PyModule_Create(&module); PyModule_AddIntConstant(m, "x", answer() + helper()); return m; }'
nvcc -shared -Xcompiler -fPIC -I/usr/include/"$(basename "${site%/*}")" ../ops.c ../k.o -L../outside-packages -l:libhelper.so.1 -L"$site/vendor/lib" -lc10 \
  -Xlinker -rpath="$PWD/../outside-packages:$site/vendor/lib" -o "src/fast/_ops$(python -c 'import sysconfig as s; print(s.get_config_var("EXT_SUFFIX"))')"
cp src/fast/_ops.*.so src/fast/libconv2d.so
cp src/fast/_ops.*.so src/fast/libconv3d.so
write src/fast.egg-info/entry_points.txt '[group]' 'a = fast'
write src/fast/__init__.py 'import vendor' 'from ._ops import x'
write pyproject.toml '[project]'
write .gitignore '*.so' '*.egg-info'
git init -q
write "$site/fast.pth" "$PWD/src"
distribution fast
write "$site/fast-1.0.dist-info/direct_url.json" "{\"url\": \"file://$PWD\", \"dir_info\": {\"editable\": true}}"
write tests/test_a.py <<END
import fast, importlib.metadata, os
def test_a():
    assert fast.x == int(os.environ.get("X", 41)) and importlib.metadata.version("fast") == "1.0"
    importlib.metadata.entry_points()
    assert fast.__file__ == "$PWD/src/fast/__init__.py"
END
refused 1 'cannot run on sm_80' --tests tests --arch sm_80
pack tests --arch sm_90
exits 0 on_host glibc-2.28 ./gpu-tests --allow-no-gpu tests/test_a.py::test_a
pack tests --python host -o for-host
lacks warning

mv ../outside-packages ../away
mv "$site"/fast* ../away
answering "$site/vendor/lib/libc10.so" 2
nvidia 90
passes 1
X=42 exits 0 ./for-host
KPACK_PYTHON=$pythons/3.8/bin/python exits 3 ./for-host
mentions 'extension module _ops' 'was built for'
nvidia 80
for bundle in gpu-tests for-host; do
  exits 3 "./$bundle" --doctor
  mentions _ops 'this GPU is sm_80'
done
mv ../away/fast* "$site"
mv ../away ../outside-packages
rm src/fast/_ops.*
pack tests
exits 3 ./gpu-tests --doctor
mentions libconv 'this GPU is sm_80'
