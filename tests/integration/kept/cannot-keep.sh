#!/usr/bin/env bash
# What cannot be kept gets a warning, and costs no verdict and no report. No test's name leads out of the folder.
source "$(dirname "$0")/../../support/project.sh"

lists src <<'END'
string(REPEAT long 200 long)
foreach(name ../../up .. "a b/$(c)" ${long})
  add_test(NAME ${name} COMMAND sh -c "sleep 0.03; echo 1 >made; exit 1")
endforeach()
add_test(NAME odd COMMAND sh -c "mkfifo pipe; ln -s /etc link; head -c 3000000 /dev/urandom >big; echo 1 >small; exit 1")
END
build
pack build
hide_project

exits 1 ./gpu-tests --deselect odd --output-dir out
same "$(find out/files -mindepth 2 -name made | wc -l) $(find out/files -mindepth 1 -maxdepth 1 | wc -l)" '4 4'

mkdir blocked && touch blocked/files
exits 1 ./gpu-tests odd --output-dir blocked --json report.json
mentions warning link pipe 'regular files'
mentions warning small 'not kept' blocked/files
same "$(report '.tests[].outcome')" failed

need_sandbox
mkdir small
# shellcheck disable=SC2016 # The inner shell expands them.
exits 1 unshare -rm sh -c 'mount -t tmpfs -o size=2m none small
  ./gpu-tests odd --output-dir small --json small/report.json; code=$?; cp -r small copied; exit $code'
mentions warning big 'nearly full'
same "$(query '.tests[].outcome' copied/report.json) $(find copied/files -type f -printf %f)" 'failed small'

# Without its capabilities, even root cannot read these.
script tests/a_test 'echo 1 >secret; mkdir closed; chmod 0 secret closed; exit 1'
pack tests
exits 1 sandbox --cap-drop ALL ./gpu-tests
mentions warning secret 'Permission denied'
mentions warning closed/ 'Permission denied'
