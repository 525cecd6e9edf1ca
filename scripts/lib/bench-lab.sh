# shellcheck shell=bash disable=SC2154
# The part of scripts/bench that merges 200 hosts of 5,000 cases, and ships workload L through sshd.
source "$root/scripts/lib/workloads.sh"
install_packages chromium iproute2 jq openssh-client rsync
"$root/tests/support/lab/make-pythons"
source "$root/scripts/lib/pythons.sh"

say "Merging"
install -D "$KPACK_BUILD/tests/fixtures/gtest_scripted" many/kernels_test
for ((n = 1; n <= 5000; n++)); do
  echo "Group$((n / 50)).ComputesCase$n $( ((n % 250)) && echo pass || echo fail)"
done >many/kernels_test.cases
kpack bundle --tests many -o many.bundle >/dev/null
./many.bundle --host-name HOST --json one.json >/dev/null || (($? == 1))
mkdir reports
for ((n = 1; n <= 200; n++)); do sed "s/HOST/node$n/g" one.json >"reports/$n.json"; done

merge_all() { /usr/bin/time -q -f %M -a -o times/merge-memory kpack merge reports/*.json --html all.html --json all.json --junit all.xml --markdown all.md || (($? == 1)); }
for ((round = 0; round < (rounds + 4) / 5; round++)); do
  sync
  measure merge merge_all
  measure jq jq -c .summary reports/*.json
  "$pythons/browser/bin/python" "$root/tests/support/lab/browse.py" all.html \
    'new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(Math.round(performance.now() * 1000)))))' >>times/page
done
row 'Merging 200 hosts of 5,000 cases, into all four formats' merge "\`jq\` reading them" jq
remark "That merge peaks at $(peak merge) MiB. Its page of $(megabytes all.html) MB is drawn after $(quartiles page | cut -d ' ' -f 2 | cut -d . -f 1) ms."
rm -r reports all.*

say "Shipping"
remark "After one test changed, \`kpack run\` $(bash "$root/scripts/lib/bench-ship-again.sh" "$PWD/L")."
