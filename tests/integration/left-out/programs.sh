#!/usr/bin/env bash
# A test that would skip or pass for want of one of the build machine's programs fails instead.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts glibc-2.28 musl
script opt/bin/judge 'exit 1'
script opt/bin/private-name 'exit 1'
script opt/bin/nvidia-smi 'exit 0'
PATH=$PATH:$PWD/opt/bin
script tests/by_name_test 'command -v jq || exit 77; jq -n 1'
script tests/by_path_test 'test -x /usr/bin/xmllint || exit 77; /usr/bin/xmllint --version'
script tests/other_folder_test 'command -v judge || exit 77; judge || true'
program tests/exec_test 'int main(void) { execlp("jq", "jq", "-n", "1", NULL); }'
program tests/system_test 'int main(void) { system("true && jq -n 1"); }'
# A program that is only named, one that the host has, and one that describes the host's GPU do no harm.
script tests/harmless_test 'echo jq | grep -q jq; ! command -v nvidia-smi'
pack tests
silent inspect '.left_out[].path | select(test("private"))'
for host in glibc-2.28 musl; do
  exits 1 on_host "$host" ./gpu-tests -v
  same "$(outcomes)" 'by_name_test=FAILED by_path_test=FAILED exec_test=FAILED harmless_test=PASSED other_folder_test=FAILED system_test=FAILED'
  for test in by_name_test exec_test system_test; do mentions "$test" 'started /usr/bin/jq' 'left out'; done
  mentions by_path_test 'started /usr/bin/xmllint'
  mentions other_folder_test "started $PWD/opt/bin/judge"
  mentions '--tool /usr/bin/jq' '--exclude /usr/bin/jq'
done

# The host's own program is used, even where the caller's PATH does not lead to it.
PATH=/usr/bin:/bin passes 5 -k 'not harmless'

pack tests --tool /usr/bin/jq --exclude /usr/bin/xmllint --exclude "$PWD/opt/bin/judge"
exits 0 on_host glibc-2.28 ./gpu-tests
ends_with '4 passed, 0 failed, 2 skipped'
