#!/usr/bin/env bash
# A run that never began, for any reason, leaves no earlier report at a path that it was to write.
source "$(dirname "$0")/../../support/lib.sh"

script tests/a_test true
printf '%s\n' 'format = 1' 'tests = ["tests"]' '[profile.ci]' 'run = ["--junit", "ci-{host}-{shard}.xml"]' >kpack.toml
exits 0 kpack bundle -o gpu-tests

# removes REPORT 'FLAGS' MISTAKE...: FLAGS write REPORT, and each MISTAKE then leaves no REPORT.
removes() {
  local report=$1 flags mistake
  read -ra flags <<<"$2"
  for mistake in "${@:3}"; do
    passes 1 "${flags[@]}"
    test -s "$report"
    exits 4 ./gpu-tests "${flags[@]}" "$mistake"
    absent "$report"
  done
}

removes r.xml '--junit r.xml' typo --bogus -j0 --timeout --skip-file=missing --wrapper=missing \
  -kand --profile=smok --json=r.xml --list
removes r-1.xml '--shard 1/1 --junit r-{shard}.xml' --retrys=1 --shard=1/0
removes s-h.json '--host-name h --json s-{host}.json' --timeout=soon
removes test_detail.xml --gtest_output=xml --bogus
removes ci-h-1.xml '--profile ci --host-name h' --bogus -j0
# The JUnit report is opened first, and cannot be written.
removes r.html '--html r.html' --junit=tests

# A missing value makes --junit the value of --timeout.
echo green >r.xml
exits 4 ./gpu-tests --timeout --junit r.xml
absent r.xml

head -c -10 gpu-tests >damaged
chmod +x damaged
echo green >r.xml
exits 3 ./damaged --junit r.xml
absent r.xml

# Other shards' reports stay, and so does every report when the user only asks for help.
echo green | tee r.xml r-1.xml >r-2.xml
exits 4 ./gpu-tests --shard 2/2 --junit 'r-{shard}.xml' --bogus
absent r-2.xml
exits 0 ./gpu-tests --junit r.xml --help
same "$(cat r.xml r-1.xml | xargs)" 'green green'

# A report is written through a link.
ln -s r.xml link.xml
passes 1 --junit link.xml
test -L link.xml
grep -q testsuite r.xml
