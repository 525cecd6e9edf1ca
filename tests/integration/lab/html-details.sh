#!/usr/bin/env bash
# In headless Chromium, the page shows stacks, properties, files, differences and lost tests.
source "$(dirname "$0")/../../support/lib.sh"
source "$root/tests/support/page.sh"

open() { echo "details.close(); [...grid.rows].find((row) => row.innerText.startsWith('$1')).lastChild.click()"; }

cat >values.cpp <<'C'
#include <gtest/gtest.h>
TEST(V, Records) { RecordProperty("<i>speed", "<img src=x onerror=alert(1)>"); }
C
mkdir tests
c++ values.cpp -o tests/values -lgtest_main -lgtest -pthread
gtest tests/flaky 'A.Flaky crash-once'
# shellcheck disable=SC2016 # The test's shell expands it.
script tests/image_test 'test -z "$BREAK" || { echo pixels >"<b> #1?.png"; false; }'
# shellcheck disable=SC2016
script tests/skips_test 'test -z "$BREAK" || exit 77'
script tests/vanishes_test true
pack tests
exits 0 ./gpu-tests --host-name good --deselect flaky --json before.json
exits 0 ./gpu-tests --host-name good image_test --json good.json
BREAK=yes exits 1 ./gpu-tests --host-name bad --deselect vanishes_test --retries 1 \
  --json run.json --html pages/one.html --output-dir out
jq '.host.kernel = "<i>4.18"' run.json >bad.json
exits 1 kpack merge good.json bad.json --baseline before.json --html all.html

for page in pages/one.html all.html; do
  browse $page "$(open values)" "$(text '#facts').endsWith('values.cpp:2')" "$(text '#properties td')" \
    "$(open flaky)" "$(text '#stacks').includes('raise')" \
    "$(open image_test)" 'document.querySelectorAll("img, i, #evidence b").length' \
    'decodeURIComponent(new URL(document.querySelector("#evidence a").href).pathname)'
  same "$(grep -v None "$out" | head -n 4 | xargs -d '\n')" 'True <i>speed|<img src=x onerror=alert(1)> True 0'
  same "$(cat "$(tail -n 1 "$out")")" pixels
done

browse all.html "$(text '#why h3, #why p, #why .separates td')" "$(text '#vanished td')" \
  'show.value = 256; filters.oninput(); grid.rows[1].cells[0].textContent'
same "$(cat "$out")" "image_test|Fails on bad. Passes on good.|Kernel|<i>4.18|$(uname -r)|yes
vanishes_test|was on good
skips_testnewly skipped"
