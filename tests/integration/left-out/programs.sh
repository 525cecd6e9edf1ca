#!/usr/bin/env bash
# A test that would skip or pass for want of one of the build machine's programs fails instead.
# shellcheck disable=SC2016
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

# --exclude covers both spellings, and a variable's default counts as a name.
script more/default_test 'command -v "${JQ:-jq}" || exit 77; "${JQ:-jq}" -n 1'
pack more
exits 1 on_host musl ./gpu-tests
mentions default_test 'started /usr/bin/jq'
script more/spelling_test 'test -x /bin/jq || exit 77'
# These pass in place. The host's grep is in /bin, and PATH does not lead to the last program.
script more/usr_test 'echo a | /usr/bin/grep a'
script more/off_path_test 'test -x /usr/sbin/pwck; ! command -v pwck'
PATH=$KPACK_BUILD/bin:/usr/bin:/bin pack more --exclude /usr/bin/jq
exits 0 on_host musl ./gpu-tests -v
same "$(outcomes)" 'default_test=SKIPPED off_path_test=PASSED spelling_test=SKIPPED usr_test=PASSED'

# Prose names no program, and --trace finds a name that is computed.
script prose/a_test $'# Needs no jq.\nname=xml; command -v "${name}lint" || exit 77; "${name}lint" --version'
printf '%s\n' '"""Reads a file."""' 'run(["sed", "p"])' >prose/helper.py
pack prose
same "$(inspect '.left_out[].path')" above/usr/bin/sed
pack prose --trace
exits 1 on_host musl ./gpu-tests
mentions a_test 'started /usr/bin/xmllint'

# A program of the project is never replaced by the host's.
script project/cut 'exit 1'
script project/tests/a_test "test -x $PWD/project/cut || exit 77; $PWD/project/cut"
git -C project init -q
PATH=$PWD/project:$PATH pack project/tests
exits 1 on_host musl ./gpu-tests
mentions a_test project/cut 'left out'
