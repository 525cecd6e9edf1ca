#!/usr/bin/env bash
# Linux cannot start a script with CRLF or a BOM, so packing says so.
source "$(dirname "$0")/../../support/lib.sh"

script tests/good_test true
printf '#!/bin/sh\r\ntrue\r\n' >tests/bad_test
chmod +x tests/bad_test
refused 1 dos2unix --tests tests
printf '\xef\xbb\xbf#!/bin/sh\ntrue\n' >tests/bad_test
refused 1 'byte order mark' --tests tests
printf '#! \t/bin/sh  -e \ntrue\n' >tests/bad_test
pack tests
passes 2
