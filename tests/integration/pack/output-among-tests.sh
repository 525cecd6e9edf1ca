#!/usr/bin/env bash
# A bundle never packs itself. Another bundle among the tests is data, and no test.
source "$(dirname "$0")/../../support/lib.sh"

script a_test true
pack .
first=$(sha256sum gpu-tests)
pack .
same "$(sha256sum gpu-tests)" "$first"
mv gpu-tests old_tests
pack .
same "$(inspect '.files[] | select(.path == "root/old_tests").kind')" data
passes 1

# A test may start such a bundle.
script b_test './old_tests | grep "1 passed"'
pack .
passes 2
