#!/usr/bin/env bash
# With thousands of figures, the page draws a few plots at a time, a slowdown first, and keeps markup as text.
source "$(dirname "$0")/../../support/lib.sh"
source "$root/tests/support/page.sh"

script tests/a_test true
pack tests
passes 1 --json run.json
# shellcheck disable=SC2016 # jq expands them.
many='.summary.passed = 3000 | .tests |= [range(3000) as $n | .[0] | .id = "<i>t\($n)" | .figures =
  [{name: "</script><img src=x>", unit: "<i>", value: (if $n == 2500 then $cost else 1 end), deviation: 0.01, noise: 0.01, samples: 5, better: "lower"}]]'
jq --argjson cost 1 "$many" run.json >old.json
jq --argjson cost 2 "$many" run.json >new.json
exits 0 kpack merge new.json --baseline old.json --html all.html

browse all.html "$(text '#plots figure:first-child h3')" "$(text '#plotCount')" "morePlots.click(), $(text '#plotCount')" \
  'document.querySelectorAll("img, i").length' key:/ type:t2999 "$(text '#plotCount')"
same "$(cat "$out")" '<i>t2500</script><img src=x>, lower is better
24 of 3,000
48 of 3,000
0
1 of 1'
