#!/usr/bin/env bash
# A distribution is packed whole, with its requirements, entry points, scripts and libraries.
source "$(dirname "$0")/../../support/python.sh"

own_python
need_hosts glibc-2.17
answering lib/libdeep.so.1 42
write "$site/alpha/__init__.py" 'import importlib' 'def load(name): return importlib.import_module(name)'
library "$site/alpha/libalpha.so" 'int answer(void); int ask(void) { return answer(); }' lib/libdeep.so.1 -Wl,-rpath,"$PWD/lib"
write venv/bin/alpha-tool "#!$PWD/venv/bin/python" 'import alpha' 'print("tool ran")'
for name in beta gamma for_docs named listed unused plugin; do
  write "$site/$name/__init__.py" 'import pytest' '@pytest.fixture' "def of_$name(): return 1"
  distribution "$name"
done
distribution alpha 'Requires-Dist: beta' "Requires-Dist: gamma; extra == 'fast'" "Requires-Dist: for_docs; extra == 'docs'" "Requires-Dist: unused; os_name == 'nt'"
echo '../../../bin/alpha-tool,,' >>"$site/alpha-1.0.dist-info/RECORD"
write "$site/plugin-1.0.dist-info/entry_points.txt" '[pytest11]' 'plugin = plugin'
printf '\xef\xbb\xbf# Pinned\r\n  Listed >= 1.0,\\\r\n<2  # why\r\n-r more.txt\r\n--no-index\r\n' >requirements.txt
write more.txt "absent; python_version < '3'"
write tests/test_a.py <<'END'
import alpha, ctypes.util, datetime, importlib.metadata, os, subprocess, zoneinfo
def test_by_name():
    for name in ["beta", "gamma", "named", "listed"]:
        assert alpha.load(name) and importlib.metadata.version(name) == "1.0"
def test_plugin(of_plugin): assert of_plugin
def test_library():
    assert ctypes.CDLL(alpha.__path__[0] + "/libalpha.so").ask() == 42
    assert ctypes.CDLL(ctypes.util.find_library("deep")).answer() == 42
def test_script(): assert subprocess.check_output(["alpha-tool"]) == b"tool ran\n"
def test_time_zone(): assert datetime.datetime(2020, 1, 1, tzinfo=zoneinfo.ZoneInfo("Asia/Tokyo")).tzname() == "JST"
def test_bytecode(): assert os.path.isfile(alpha.__cached__) and open(alpha.__cached__, "rb").read(5)[4] == 1
END
pack tests --python-imports-only --python-package named --requirements requirements.txt
same "$(inspect '.python.distributions | keys[]')" 'alpha beta gamma iniconfig listed named packaging pluggy plugin pygments pytest'
exits 0 on_host glibc-2.17 --setenv KPACK_CACHE_DIR '/w/a cache' -- ./gpu-tests
ends_with '6 passed, 0 failed, 0 skipped'
refused 1 'asks for named>=2' --tests tests --python-package 'named>=2'
refused 1 'asks for absent' --tests tests --python-package absent
refused 1 'not a file' --tests tests --requirements none.txt
mentions none.txt 'not a file'
