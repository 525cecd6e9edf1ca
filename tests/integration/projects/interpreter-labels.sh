#!/usr/bin/env bash
# A test's interpreter is one of its labels, however the test is started.
source "$(dirname "$0")/../../support/project.sh"

need perl
lists src <<'END'
set(here ${CMAKE_SOURCE_DIR})
add_test(NAME direct COMMAND ${here}/direct.sh)
add_test(NAME by-env-line COMMAND ${here}/env.sh)
add_test(NAME named COMMAND bash ${here}/other.sh)
add_test(NAME after-env COMMAND env A=1 bash ${here}/other.sh)
add_test(NAME after-cmake COMMAND ${CMAKE_COMMAND} -E env A=1 ${here}/direct.sh)
add_test(NAME relative COMMAND timeout 60 ./direct.sh WORKING_DIRECTORY ${here})
add_test(NAME other COMMAND ${here}/other.sh bash)
add_test(NAME in-perl COMMAND ${here}/check.pl)
add_test(NAME program COMMAND ${here}/program bash ${here}/direct.sh)
END
echo '#!/bin/bash' >src/direct.sh
echo '#!/usr/bin/env bash' >src/env.sh
echo '#!/bin/sh' >src/other.sh
echo '#!/usr/bin/perl -w' >src/check.pl
chmod +x src/*.sh src/check.pl
program src/program 'int main(void) { return 0; }'
build
pack build
labelled() { ./gpu-tests --list -m "$1" | xargs; }
same "$(labelled bash)" 'direct by-env-line named after-env after-cmake relative'
same "$(labelled sh) $(labelled perl)" 'other in-perl'

need_hosts glibc-2.17
pack build -m 'not perl' -k 'not after-env'
exits 0 on_host glibc-2.17 ./gpu-tests

install -D src/check.pl tests/check_test
install -D src/other.sh tests/wrapped_test
settings '[[suite]]' 'match = "wrapped_test"' 'wrapper = ["env", "perl", "-e", "exec @ARGV"]'
pack tests
same "$(labelled perl), $(labelled sh)" 'check_test wrapped_test, wrapped_test'
