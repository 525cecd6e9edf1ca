#!/usr/bin/env bash
# No run gets a tree that another process could still write to, or that a power cut may have damaged.
source "$(dirname "$0")/../../support/lib.sh"

need_spare_trees
mkdir tests
echo clean >tests/data
# shellcheck disable=SC2016 # The test's shell expands it.
script tests/a_test 'grep -qx clean data; test ! -e made; eval "${DO:-}"'
# This process outlives its run, and writes to its folder when it is told to.
program lingerer 'int main(int count, char** words) {
  if (fork() != 0) return 0;
  setsid();
  for (int tries = 0; access(words[1], F_OK) != 0; usleep(10000)) if (++tries > 12000) return 1;
  fopen("made", "w");
  return rename(words[1], words[2]);
}'
cp lingerer tests/helper
pack tests
spares() { find "$KPACK_CACHE_DIR/v1/spares" -mindepth 1 -maxdepth 1 | wc -l; }
passes 1
same "$(spares)" 1
exits 0 ./gpu-tests --exec a_test
same "$(spares)" 1

linger="./helper '$PWD/go' '$PWD/done' >/dev/null 2>&1"
next_run_is_alone() {
  same "$(spares)" 0
  DO="touch '$PWD/go'; until [ -e '$PWD/done' ]; do sleep 0.01; done; test ! -e made" passes 1
  rm 'done'
  same "$(spares)" 1
}
DO=$linger exits 0 ./gpu-tests --exec a_test
next_run_is_alone
DO="$linger; kill -KILL \$PPID; sleep 60" exits 1 ./gpu-tests
next_run_is_alone

DO="echo dirty >data; touch made '$PWD/started'; sleep 60" ./gpu-tests >/dev/null &
wait_until test -e started
passes 1
kill -KILL $!
exits 137 wait $!
passes 1
silent ls -A "$KPACK_CACHE_DIR/v1/runs"

# After a power cut a file may have its times and not its blocks, so another boot makes a tree of its own.
need_sandbox
identity="stat -c '%i %z' data >>'$PWD/identities'"
echo another-boot >boot_id
DO=$identity passes 1
DO=$identity passes 1
DO=$identity exits 0 sandbox --ro-bind boot_id /proc/sys/kernel/random/boot_id ./gpu-tests
same "$(uniq -c identities | awk '{ print $1 }' | xargs)" '2 1'
