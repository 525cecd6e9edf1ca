#!/usr/bin/env bash
# A broken program or library is refused. Broken data is only data.
source "$(dirname "$0")/../../support/lib.sh"

answering lib/libanswer.so 1
asking tests/a_test 1 -Llib -lanswer -Wl,-rpath,"$PWD/lib"
for size in 10 100 5000; do
  head -c "$size" tests/a_test >tests/cut_test
  chmod +x tests/cut_test
  refused 1 'tests/cut_test is a broken ELF file' --tests tests
done
chmod -x tests/cut_test
cp tests/cut_test tests/test_fixture.bin
pack tests -o fine
prints 'cut_test is named like a test, but will not run as one: it is a broken ELF file'
lacks test_fixture.bin

truncate -s 3000 lib/libanswer.so
refused 1 'lib/libanswer.so is a broken ELF file' --tests tests
