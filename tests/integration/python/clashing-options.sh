#!/usr/bin/env bash
# An option of the tests that is named like a flag of the bundle is never taken for the bundle's.
source "$(dirname "$0")/../../support/python.sh"

own_python
write "$site/plugin/__init__.py" 'def pytest_addoption(parser): parser.getgroup("a").addoption("-H", "--html")'
distribution plugin
write "$site/plugin-1.0.dist-info/entry_points.txt" '[pytest11]' 'plugin = plugin'
write tests/conftest.py <<'END'
def pytest_addoption(parser):
    parser.addoption("--verify", action="store_true")
    for name in ["output-dir", "json"]: parser.addoption("--" + name)
END
write tests/test_a.py 'def test_a(pytestconfig): assert not any(map(pytestconfig.getoption, ["verify", "output_dir", "html"]))'
pack tests --check
for flag in --verify --html=a.html --output-dir=out; do
  exits 4 ./gpu-tests "$flag"
  mentions "${flag%=*} is a flag of this bundle"
  exits 4 ./gpu-tests "$flag" -k a
  exits 1 ./gpu-tests -- "$flag"
  exits 0 ./gpu-tests "--kpack${flag#-}"
done
[[ -s a.html ]] || fail 'the bundle wrote no page'
passes 1 --maxfail 1 --timeout 100 --verbose
