#!/usr/bin/env bash
# In headless Chromium, the page shows what failed where, works by keyboard, and keeps markup as text.
source "$(dirname "$0")/../../support/gpu.sh"
source "$root/tests/support/page.sh"

need_nvml
attack='</script><script>alert(1)</script><img src=x onerror=alert(2)><!--'

script tests/a_test true
# shellcheck disable=SC2016 # The test's shell expands it.
script "tests/z'<b>_test" "echo '$attack'"'; test "$STANDIN_GPUS" != 90'
settings '[[suite]]' 'match = "*"' 'gpus = 1'
cuda_program tests/gpu_test -arch=sm_80
pack tests
for host in 'old 80' 'new 90' '<i>newer 90'; do
  nvidia "${host#* }"
  exits $((${host#* } == 90)) ./gpu-tests --host-name "${host% *}" --json '{host}.json' --html one.html
done
unset LD_LIBRARY_PATH
exits 1 kpack merge old.json new.json '<i>newer.json' --html all.html --markdown all.md
exits 1 grep '[<>]' all.md

browse all.html "$(text h1)" "$(text '#grid thead b')" "$(text '#grid tbody th')" \
  key:Tab key:Tab key:Tab key:Tab key:ArrowRight key:Enter "$(text '#repeat, #log')" "$(text '#facts').includes('new · GPU 0')" \
  key:Escape key:/ type:GPU_ "$(text '#grid tbody th')" \
  'getComputedStyle(document.body).backgroundColor' dark 'getComputedStyle(document.body).backgroundColor' \
  'document.querySelectorAll("img, i, script").length' \
  'search.value = ""; where.value = "sm_80"; show.value = 1; filters.oninput(); count.textContent'
same "$(sed 3d "$out")" "Failed: 2 failed, 7 passed
old|new|<i>newer
./gpu-tests 'z'\\''<b>_test'|$attack
the program exited with code 1
GPU 0: the driver reports no trouble
True
gpu_test
rgb(255, 255, 255)
rgb(20, 24, 29)
2
0 tests"
[[ $(sed -n 3p "$out") == "z'<b>_testonly on sm_90"*'|a_test|gpu_test' ]] || fail 'the failure is not first, with its pattern'

browse one.html "$(text h1)" 'timeline.getContext("2d").getImageData(70, 0, timeline.width - 70, 10).data.some(Boolean)'
same "$(xargs <"$out")" 'Failed: 1 failed, 2 passed True'
