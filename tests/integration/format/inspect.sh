#!/usr/bin/env bash
# inspect and --info show the contents, and unpack nothing.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/math/suite 'A.B pass'
printf '#!/usr/bin/perl\n' | install /dev/stdin tests/tool
pack tests --env MODE=quick
for command in 'kpack inspect gpu-tests' './gpu-tests --info'; do
  # shellcheck disable=SC2086 # It is a list of words.
  exits 0 $command
  for text in 'math/suite (GoogleTest)' libstdc++ MODE=quick '/usr/bin/perl, for tool'; do prints "$text"; done
done
absent "$KPACK_CACHE_DIR"
same "$(inspect '.suites[] | .id, .framework')" 'math/suite gtest'
same "$(inspect '.helpers[], .environment.MODE, .size')" "tool quick $(stat -c %s gpu-tests)"
same "$(inspect '.files[] | select(.path == "root/tool") | .size')" "$(stat -c %s tests/tool)"
same "$(inspect '.programs[].libraries | has("libpthread.so.0")')" true
