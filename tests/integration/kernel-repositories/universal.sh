#!/usr/bin/env bash
# A universal kernel is packed as it is, with an _ops module, and wins over every other copy.
source "$(dirname "$0")/../../support/kernel_repository.sh"

stand_in_torch ''
write "$site/my_kernel/__init__.py" 'WHO = "installed"'
distribution my_kernel
mkdir repository elsewhere
cd repository || exit
universal
write torch-ext/my_kernel/_ops.py 'raise SystemExit("left by an earlier build")'
write torch-ext/my_kernel/tuning/sizes.json '[]'
write torch-ext/my_kernel/notes.txt ''
write torch-ext/my_kernel/old.py ''
write tests/stale/my_kernel/__init__.py 'WHO = "stale"'
write tests/conftest.py 'import os, sys' 'sys.path[:0] = [os.path.dirname(__file__) + end for end in ("/stale", "/../torch-ext")]'
write tests/test_it.py <<'END'
import os, subprocess, sys, my_kernel
from my_kernel._ops import add_op_namespace_prefix, ops

def test_who():
    assert my_kernel.WHO == "fresh"
    assert add_op_namespace_prefix("f") == ops.name + "::f"

def test_child():
    subprocess.run([sys.executable, "-c", "import my_kernel; assert my_kernel.WHO == 'fresh'"], check=True)

def test_files():
    folder = os.path.dirname(my_kernel.__file__)
    assert os.path.exists(folder + "/tuning/sizes.json") and not os.path.exists(folder + "/notes.txt")
    assert not os.path.exists(folder + "/old.py")
END
write tests/script_test '#!/usr/bin/env python3' 'import my_kernel' 'assert my_kernel.WHO == "fresh"'
chmod +x tests/script_test
pack tests
mentions notes.txt pyext
exits 1 ./gpu-tests
rm torch-ext/my_kernel/old.py
pack tests --check
passes 4

cd ../elsewhere || exit
pack ../repository/tests/test_it.py --python host
mv ../repository ../gone
passes 3 --json report.json
same "$(report '.tests[0].id')" tests/test_it.py::test_who

# --plain takes the tests alone.
pack ../gone/tests --plain
exits 1 ./gpu-tests
