#!/usr/bin/env bash
# A skip file holds tests back with their reasons, however it was saved.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'Gemm.Small pass' 'Gemm.Large crash' 'Fft.Big/0 fail' 'Fft.Big/1 fail'
gtest tests/broken '@main hang' 'A.B pass'
printf '#!/no/such/shell\n' | install /dev/stdin tests/script_test
pack tests
printf '%s\n' '# Quarantine' '' 'suite::Gemm.Large  # crashes, see #12' '*::Fft.Big/* # wrong on sm_90' \
  'broken # hangs' script_test 'suite::Gemm.Lagre # a slip' >clean.txt
{ printf '\xef\xbb\xbf' && sed 's/^/ \t/; s/ #/\xc2\xa0#/; s/$/ \r/' clean.txt; } >windows.txt

for file in clean.txt windows.txt; do
  exits 0 ./gpu-tests --skip-file $file
  ends_with '1 passed, 0 failed, 5 skipped'
  same "$(ran)" Gemm.Small
  prints 'skipped, crashes, see #12: suite::Gemm.Large'
  prints 'skipped, wrong on sm_90: suite::Fft.Big/0, suite::Fft.Big/1'
  prints 'skipped, hangs: broken'
  prints "skipped, named in $file: script_test"
  prints "$file:7: no test has the id \"suite::Gemm.Lagre\"; did you mean suite::Gemm.Large?"
done
exits 5 ./gpu-tests --skip-file clean.txt --skip-file <(echo suite)
iconv -t UTF-16 clean.txt >wide.txt
for file in wide.txt missing.txt tests; do exits 4 ./gpu-tests --skip-file $file; done
