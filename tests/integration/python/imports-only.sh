#!/usr/bin/env bash
# With --python-imports-only, a test that imports what was left out fails, even if it would do without.
source "$(dirname "$0")/../../support/python.sh"

own_python
for name in optional backend space/used space/other; do write "$site/$name/__init__.py" 'x = 1'; done
distribution optional
distribution backend
write "$site/backend-1.0.dist-info/entry_points.txt" '[backends]' 'fast = backend:x'
for name in used other; do
  write "$site/$name-1.0.dist-info/METADATA" 'Version: 1.0'
  write "$site/$name-1.0.dist-info/RECORD" "space/$name/__init__.py,,"
done
write "$site/library/__init__.py" <<'END'
import importlib
def has(name):
    try: return bool(importlib.__import__(name))
    except ImportError: return False
END
distribution library 'Requires-Dist: used'
write tests/test_a.py <<'END'
import importlib.metadata, library
def test_optional(): library.has("optional")
def test_namespace(): library.has("space.other")
def test_never_installed(): assert not library.has("absent") and library.has("space.used")
def test_entry_point():
    for each in importlib.metadata.entry_points(group="backends"): library.has(each.module)
END
pack tests --python-imports-only
mentions 'left out' backend optional
exits 1 ./gpu-tests -v
same "$(outcomes)" 'test_entry_point=FAILED test_namespace=FAILED test_never_installed=PASSED test_optional=FAILED'
mentions test_optional 'imported optional'
mentions '--python-package other' '--exclude other'
pack tests --python-imports-only --python-package optional --python-package other --exclude backend
lacks warning
passes 4
pack tests --exclude optional
exits 1 ./gpu-tests --exec python -c 'import optional'
lacks 'left out'
