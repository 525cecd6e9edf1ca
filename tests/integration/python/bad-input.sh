#!/usr/bin/env bash
# A missing interpreter or module is reported at pack time, unless the module is optional or is left to the target.
source "$(dirname "$0")/../../support/python.sh"

use_python plugins
need_python 3.13
write tests/test_a.py 'import helper' 'def test_a(): assert helper.product.x == 1'
write tests/helper.py '' 'import product'
refused 1 'has no pytest' --tests tests --python "$pythons/3.13"
refused 1 'not found' --tests tests --python nowhere
mentions '--python nowhere' 'not found'
refused 1 'tests/helper.py:2 imports product' --tests tests
prints --host-module

write installed/product.py 'from its_part import x'
write installed/its_part.py 'x = 1'
refused 1 'no top-level module' --tests tests --host-module product.part
pack tests --host-module product
same "$(inspect '.python.host_modules[]')" product
PYTHONPATH=$PWD/installed passes 1
PYTHONPATH=$PWD/installed exits 0 ./gpu-tests --doctor
exits 3 ./gpu-tests --doctor
mentions lacks product
exits 1 ./gpu-tests
prints "No module named 'product'"
script host/python3 "PYTHONPATH=$PWD/installed exec /usr/bin/python3 \"\$@\""
PATH=$PWD/host:$PATH passes 1

rm tests/helper.py
write tests/test_a.py <<'END'
import pytest, typing
try: import first
except ImportError: pass
if typing.TYPE_CHECKING: import never
def test_a(): pytest.importorskip("second")
END
write tests/test_b.py 'import pytest' 'pytest.importorskip("third")' 'import third.part, fourth'
pack tests
for name in first second third fourth; do prints "may import $name"; done
lacks never
exits 5 ./gpu-tests

rm tests/test_*
write tests/conftest.py ''
pack tests
exits 1 ./gpu-tests
