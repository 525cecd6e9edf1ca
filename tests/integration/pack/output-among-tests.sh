#!/usr/bin/env bash
# A bundle never packs itself, or another bundle as a test.
source "$(dirname "$0")/../../support/lib.sh"

script a_test true
pack .
first=$(sha256sum gpu-tests)
pack .
same "$(sha256sum gpu-tests)" "$first"
mv gpu-tests old_tests
pack .
prints 'old_tests (a bundle)'
passes 1
