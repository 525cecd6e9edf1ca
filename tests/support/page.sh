# shellcheck shell=bash
# Sourced, after lib.sh, by the tests that open the HTML report in a browser.
# shellcheck disable=SC2154 # lib.sh sets $root.

# shellcheck source=scripts/lib/pythons.sh
source "$root/scripts/lib/pythons.sh"

need chromium
[[ -x $pythons/browser/bin/python ]] || skip 'Playwright has not been installed'

# browse PAGE STEP...: lab/browse.py lists the steps.
browse() { exits 0 "$pythons/browser/bin/python" "$root/tests/support/lab/browse.py" "$@"; }

# text SELECTOR: a step that prints the text of each matching element, joined by |.
text() { echo "[...document.querySelectorAll('$1')].map((element) => element.textContent).join('|')"; }
