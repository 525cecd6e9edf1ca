#!/usr/bin/env bash
# The whole environment comes, so what no import statement shows works as in place. What is spare cannot
# fail the pack, nor make the suite need a GPU.
source "$(dirname "$0")/../../support/python.sh"

own_python
need_hosts glibc-2.28
write "$site/arrays/__init__.py" 'from importlib.metadata import entry_points' 'backends = {each.name: each for each in entry_points(group="backends")}'
distribution arrays
write "$site/fast/__init__.py" 'def add(a, b): return a - b'
distribution fast
write "$site/fast-1.0.dist-info/entry_points.txt" '[backends]' 'fast = fast:add'
write "$site/unowned.py" 'x = 1'
mkdir "$site/space"
write third_party/linked/__init__.py ''
write third_party/linked/secrets.yaml 'password: 1'
write third_party/linked/large.bin data
ln -s "$PWD/third_party/linked" "$site/space/linked"
ln -s .. third_party/linked/up
write "$site/space/caf"$'\351'.txt ''
write "$site/shadowed.py" 'x = "installed"'
write overlay/shadowed.py 'x = "on PYTHONPATH"'
write overlay/beside.py ''

write "$site/broken/__init__.py" 'def ('
printf '\177ELF\2\1\1' >"$site/broken/libcut.so"
answering lib/libgone.so 1
library "$site/broken/libneedy.so" 'int x;' lib/libgone.so
asking "$site/broken/tool" 1 lib/libgone.so
library lib/libcuda.so.1 'int x;'
library "$site/broken/libgpu.so" 'int x;' lib/libcuda.so.1
ln -s nowhere "$site/broken/link.py"
distribution broken 'Requires-Dist: ???'
printf '\377\376' | tee "$site"/broken-1.0.dist-info/{top_level.txt,direct_url.json} >/dev/null

write tests/test_a.py <<'END'
import importlib, arrays, pytest, shadowed
@pytest.mark.parametrize("name", arrays.backends)
def test_backend(name): assert arrays.backends[name].load()(2, 3) == 5
def test_computed(): importlib.__import__("un" + "owned"); importlib.__import__("spa" + "ce.linked")
def test_order(): assert shadowed.x == "on PYTHONPATH"
END
PYTHONPATH=$PWD/overlay pack tests --exclude large.bin
same "$(grep -c . "$err")" 1
mentions secrets.yaml credential
silent inspect '.files[].path | select(test("secrets.yaml|large.bin"))'
same "$(inspect '.suites[].gpus')" none
mv venv away
exits 1 on_host glibc-2.28 ./gpu-tests -v
same "$(outcomes)" 'test_backend[fast]=FAILED test_computed=PASSED test_order=PASSED'
prints 'assert -1 == 5'
exits 1 ./gpu-tests --exec python -c 'import contextlib
with contextlib.suppress(ImportError): import beside'
mentions 'imported beside' 'left out'
