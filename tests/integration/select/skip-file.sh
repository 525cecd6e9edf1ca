#!/usr/bin/env bash
# A skip file skips tests and gives the reasons, even if it has a BOM, CRLF line ends or odd spaces.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'Gemm.Small pass' 'Gemm.Large crash' 'Fft.Big/0 fail' 'Fft.Big/1 fail'
gtest tests/broken '@main hang' 'A.B pass'
printf '#!/no/such/shell\n' | install /dev/stdin tests/script_test
pack tests
printf '%s\n' '# Quarantine' '' 'suite::Gemm.Large  # crashes, see #12' '*::Fft.Big/* # wrong on sm_90' \
  'broken # hangs' script_test 'suite::Gemm.Lagre # a slip' >clean.txt
{ printf '\xef\xbb\xbf' && sed 's/^/ \t/; s/ #/\xc2\xa0#/; s/$/ \r/' clean.txt; } >windows.txt

for file in clean.txt windows.txt; do
  exits 0 ./gpu-tests --skip-file $file --json report.json
  ends_with '1 passed, 0 failed, 5 skipped'
  same "$(ran)" Gemm.Small
  same "$(result suite::Gemm.Large)" 'skipped: crashes, see #12'
  for n in 0 1; do same "$(result suite::Fft.Big/$n)" 'skipped: wrong on sm_90'; done
  same "$(result broken)" 'skipped: hangs'
  mentions skipped 'wrong on sm_90' suite::Fft.Big/0 suite::Fft.Big/1
  mentions skipped "$file" script_test
  mentions "$file:7:" suite::Gemm.Lagre suite::Gemm.Large
done
exits 5 ./gpu-tests --skip-file clean.txt --skip-file <(echo suite)
iconv -t UTF-16 clean.txt >wide.txt
for file in wide.txt missing.txt tests; do exits 4 ./gpu-tests --skip-file $file; done
