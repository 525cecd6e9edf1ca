#!/usr/bin/env bash
# With a baseline, a merge names the tests that vanished or now skip, and no test that only moved.
source "$(dirname "$0")/../../support/lib.sh"

lost() { report '(.vanished, .newly_skipped) | map(.id, .where[]) | "[\(join(" "))]"'; }
stays=(A.Stays{1..6}' pass' 'A.StaysSkipped skip')
gtest tests/suite "${stays[@]}" 'A.Vanishes pass' 'A.NowSkips pass' '@exit exit23'
pack tests
exits 1 ./gpu-tests --host-name a --json old.json

# The failure of the program as a whole has gone too, but that was never a test.
gtest tests/suite "${stays[@]}" 'A.NowSkips skip'
pack tests
exits 0 ./gpu-tests --host-name a --json a.json
exits 0 kpack merge a.json --baseline old.json --json report.json --markdown report.md
same "$(lost)" '[suite::A.Vanishes a] [suite::A.NowSkips a]'
prints 'Vanished (1)'
mentions suite::A.Vanishes 'was on a'
prints 'Newly skipped (1)'
same "$(grep -E '^### [VN]|A\.[VN]' report.md | grep -oE 'Vanishe[ds]|Newly skipped|NowSkips' | xargs)" \
  'Newly skipped NowSkips Vanished Vanishes'

# The shards change hosts, and then their number.
for n in 1 2; do
  exits 0 ./gpu-tests --shard $n/2 --host-name h$n --json 'before-{shard}.json'
  exits 0 ./gpu-tests --shard $n/2 --host-name h$((3 - n)) --json 'after-{shard}.json'
done
exits 0 kpack merge before-?.json --json before.json
for reports in 'after-1.json after-2.json' a.json; do
  # shellcheck disable=SC2086 # They are several words.
  exits 0 kpack merge $reports --baseline before.json --json report.json
  same "$(lost)" '[] []'
done
# The tests of a missing shard have not vanished.
exits 1 kpack merge after-1.json --baseline before.json --json report.json
same "$(lost)" '[] []'
mentions warning vanished

# A test may vanish from one host, as when a device is no longer found there.
exits 0 ./gpu-tests --host-name b --json b.json
exits 0 kpack merge a.json b.json --json both.json
GTEST_FILTER=-A.Stays1 exits 0 ./gpu-tests --host-name b --json b.json
exits 0 kpack merge a.json b.json --baseline both.json --json report.json
same "$(lost)" '[suite::A.Stays1 b] []'
