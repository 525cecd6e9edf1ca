#!/usr/bin/env bash
# File names may have spaces, accents and invalid UTF-8, and paths may be long.
source "$(dirname "$0")/../../support/lib.sh"

folder=$'my tests/d\xc3\xa9j\xc3\xa0 vu 100%41 \xff'/$(printf 'long%.0s' {1..40})
answering "$folder/lib é/libanswer.so" 5
asking "$folder/it's a_test" 5 "-L$folder/lib é" -lanswer "-Wl,-rpath,\$ORIGIN/lib é"
gtest 'my tests/süite one' 'A.B pass'
pack 'my tests'
exits 0 kpack extract gpu-tests 'out é'
diff -r 'my tests' 'out é/root'
rm -r 'my tests'
passes 2 --junit report.xml
xmllint --noout report.xml
passes 1 'süite one::A.B'
same "$(inspect '.suites | length')" 2
