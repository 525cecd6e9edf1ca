#!/usr/bin/env bash
# The flags of pytest and GoogleTest mean what they mean there.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'Gemm.Small say' 'Gemm.Large nap nap nap' 'Fft.Small pass' 'Fft.DISABLED_Huge pass'
script tests/smoke_test.sh true
pack tests
same "$(./gpu-tests --collect-only -q)" "$(./gpu-tests --list)"
passes 2 --deselect suite::Fft --deselect smoke_test.sh
passes 1 -m plain
passes 1 -m 'plain and not slwo'
mentions warning label slwo
passes 5 --gtest_also_run_disabled_tests
passes 2 '--gtest_filter=*.Small:Gemm.*-*Large'
passes 2 '--gtest_filter=-Fft.*:smoke*'

exits 0 ./gpu-tests --gtest_list_tests
same "$(cat "$out")" "$(printf '%s\n' smoke_test_sh. '  main' && tests/suite --gtest_list_tests)"
passes 1 --gtest_filter=smoke_test_sh.main

passes 2 suite::Gemm --junitxml=a.xml
passes 2 suite::Gemm --gtest_output=xml:b.xml
passes 2 suite::Gemm --gtest_output=xml:reports/
xmllint --noout a.xml b.xml reports/gpu-tests.xml
lacks 'said by'
passes 2 suite::Gemm -s --durations=1 --json report.json
prints 'said by Gemm.Small'
same "$(grep -A 2 '^slowest:' "$out" | sed 's/.* s  //' | xargs)" "slowest: $(report '.tests | max_by(.seconds).id')"
same "$(report '.tests[] | select(.name == "Gemm.Large").seconds >= 0.3')" true
passes 2 suite::Gemm -q
same "$(grep -c . "$out")" 1
