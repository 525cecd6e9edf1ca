#!/usr/bin/env bash
# The shell that a test names is packed, and so is each program of --tool, which comes first on PATH.
# shellcheck disable=SC2016
source "$(dirname "$0")/../../support/lib.sh"

need_hosts musl empty
mkdir tests
printf '#!/usr/bin/env bash\nwords=(a b); [[ ${words[1]} == b ]]\n' >tests/bash_test
script tests/sh_test 'test "$(echo "a\tb")" = "$(printf "a\tb")"' # dash expands the escape, and busybox does not.
script tests/tool_test 'sed --version | grep -q GNU; /usr/bin/jq -n 1'
program tests/system_test 'int main(void) { return system("./sh_test && test \"$(echo '"'a\\\\tb'"')\" = \"$(printf '"'a\\\\tb'"')\""); }'
chmod +x tests/bash_test
pack tests --tool sed --tool jq
silent inspect '.host_needs[].name'
exits 0 on_host musl ./gpu-tests
ends_with '4 passed, 0 failed, 0 skipped'
exits 0 on_host empty ./gpu-tests sh_test
refused 1 'no-such-tool' --tests tests --tool no-such-tool

refused 1 --python --tests tests --tool python3

# Perl and CMake come with their modules.
script more/perl_test 'perl -MFile::Temp -MPOSIX -e 1'
script more/cmake_test 'echo "include(CMakePrintHelpers)" >s.cmake; cmake -P s.cmake'
pack more --tool perl --tool cmake
exits 0 on_host musl ./gpu-tests
