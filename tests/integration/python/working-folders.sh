#!/usr/bin/env bash
# Of a package in someone's working folder, nothing private comes, and a test that misses a file fails.
source "$(dirname "$0")/../../support/python.sh"

own_python
need_hosts glibc-2.28
# The second is where `pip install -e git+URL` clones to.
for package in beside/beside venv/src/inner/inner linked project/own; do
  write "$package/__init__.py" 'import pathlib' 'HERE = pathlib.Path(__file__).parent'
  write "$package/keys.py" '"""-----BEGIN RSA PRIVATE KEY-----"""' 'x = "hush-hush"'
  write "$package/local_settings.py" 'x = "hush-hush"'
  write "$package/private/customers.csv" hush-hush
  write "$package/.hg/hgrc" hush-hush
  write "$package/.${package##*/}.json" tuned
done
write beside/pyproject.toml ''
write beside/kernels/a.cu 'a kernel'
write "$site/folders.pth" "$PWD/beside" "$PWD/venv/src/inner"
ln -s "$PWD/linked" "$site/linked"
write project/pytest.ini '[pytest]' 'pythonpath = .'
write project/tests/test_a.py <<'END'
import beside, inner, linked, own, pytest
def test_by_dots(): print((beside.HERE / "../kernels").exists() and (beside.HERE / "../kernels/a.cu").read_text())
def test_beside():
    for kernel in (beside.HERE.parent / "kernels").glob("*.cu"): kernel.read_text()
@pytest.mark.parametrize("package", [beside, inner, linked], ids=lambda each: each.__name__)
def test_hidden(package):
    tuning = package.HERE / f".{package.__name__}.json"
    if tuning.exists(): assert tuning.read_text() == "tuned\n"
END
top=$PWD
cd project || exit
excludes=(--exclude local_settings.py --exclude private)
pack tests "${excludes[@]}"
same "$(grep -c 'keys.py is left out' "$err")" 3
lacks /kpack-python
exits 0 ./gpu-tests --extract ../extracted
exits 1 grep -rl hush-hush ../extracted

exits 1 on_host glibc-2.28 ./gpu-tests
ends_with '0 passed, 5 failed, 0 skipped'
mapfile -t remedies < <(grep -o -e '--data [^,]*' "$out" | sort -u | tr ' ' '\n')
prints "--data $top/beside/kernels"
prints "--data $top/venv/src/inner/inner/.inner.json"
pack tests "${excludes[@]}" "${remedies[@]}"
exits 0 on_host glibc-2.28 ./gpu-tests -s
prints 'a kernel'
