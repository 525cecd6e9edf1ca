# shellcheck shell=bash disable=SC2154
# The part of scripts/bench that compares a pytest bundle with plain pytest, PyInstaller and shiv.
source "$root/scripts/lib/pythons.sh"
install_packages binutils libpython3-dev # PyInstaller needs objdump and the shared libpython.
make_python venv usual "${usual_packages[@]}"
make_python venv pyinstaller "${usual_packages[@]}" pyinstaller shiv

mkdir P
cp -r "$root/tests/fixtures/workload_p" P/tests
printf '%s\n' 'import os, sys, numpy, pytest' 'sys.exit(pytest.main([os.path.join(sys._MEIPASS, "tests")]))' >P/run.py

say "Packing P"
for ((round = 0; round < (rounds + 4) / 5; round++)); do
  rm -rf P/work P.bundle P.small
  measure P-pyinstaller "$pythons/pyinstaller/bin/pyinstaller" --log-level ERROR --clean --onefile \
    --workpath P/work --specpath P/work --distpath P --add-data "$PWD/P/tests:tests" P/run.py
  measure P-shiv "$pythons/pyinstaller/bin/shiv" -c pytest -p /usr/bin/python3 -o P/shiv \
    --site-packages "$(echo "$pythons"/usual/lib/python3*/site-packages)"
  measure P-pack kpack bundle --tests P/tests --python "$pythons/usual" -o P.bundle
  measure P-pack-small kpack bundle --tests P/tests --python "$pythons/usual" --python-imports-only -o P.small
done
[[ $(./P.small | tail -n 1) == '20 passed, 0 failed, 0 skipped' ]] || die "the small P did not run whole"
[[ $(./P.bundle | tail -n 1) == '20 passed, 0 failed, 0 skipped' ]] || die "P did not run whole"
[[ $(P/run | tail -n 1) == *'20 passed'* ]] || die "PyInstaller's P did not run whole"

say "Running P"
"$pythons/usual/bin/pytest" P/tests >/dev/null
export SHIV_ROOT=$scratch/shiv
P/shiv P/tests >/dev/null
for ((round = 0; round < rounds * 3; round++)); do
  measure P-plain "$pythons/usual/bin/pytest" P/tests
  measure P-warm ./P.bundle
  measure P-plain-k "$pythons/usual/bin/pytest" P/tests -k 1
  measure P-warm-k ./P.bundle -k 1
  measure P-warm-small ./P.small
  measure P-shiv-warm P/shiv P/tests
done
for ((round = 0; round < few_rounds; round++)); do measure P-frozen P/run; done

row 'P, pack' P-pack "PyInstaller \`--onefile\`" P-pyinstaller
row 'P, pack' P-pack 'shiv' P-shiv
row 'P with imports only, pack' P-pack-small 'P, pack' P-pack
row 'P, warm run' P-warm 'pytest, in place' P-plain
row "P, warm run with \`-k\`" P-warm-k "pytest \`-k\`, in place" P-plain-k
row 'P with imports only, warm run' P-warm-small 'pytest, in place' P-plain
row 'P, warm run' P-warm "PyInstaller \`--onefile\`" P-frozen
row 'P, warm run' P-warm "shiv, on the host's Python" P-shiv-warm
remark "P's bundle is $(megabytes P.bundle) MB, and $(megabytes P.small) MB with imports only."
