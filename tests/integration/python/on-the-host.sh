#!/usr/bin/env bash
# With --python host, a small bundle uses the target's Python, and uses the packed pytest only if the target has none.
source "$(dirname "$0")/../../support/python.sh"

use_python usual
need_python 3.8 3.13 plugins
cp -r "$root/tests/fixtures/workload_p" tests
pack tests --python host
(($(stat -c %s gpu-tests) < 6000000)) || fail 'it is not small'
for version in 3.8 3.13; do
  PATH=$pythons/$version/bin:$PATH passes 20 -s
  prints "Python $version."
done
prints pytest-9.2.0
KPACK_PYTHON=$pythons/3.8/bin/python passes 20 -s
prints pytest-8.3

KPACK_PYTHON=$pythons/plugins/bin/python exits 3 ./gpu-tests --doctor
mentions lacks numpy
KPACK_PYTHON=$pythons/plugins/bin/python exits 1 ./gpu-tests
prints "No module named 'numpy'"

# Stand-ins for an old Python, and for one that is too old only for our pytest.
for answer in '3.6.8:too old' '3.9.1\nkpack: pytest:needs 3.11'; do
  script old/python3 "printf 'kpack: ${answer%:*}\n'"
  for flag in --doctor -q; do
    KPACK_PYTHON=$PWD/old/python3 exits 3 ./gpu-tests "$flag"
    prints "${answer##*:}"
  done
done
KPACK_PYTHON=none exits 3 ./gpu-tests
mentions none 'not found'
refused 1 'numpy is compiled' --tests tests --python host --python-package numpy
