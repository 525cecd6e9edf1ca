#!/usr/bin/env bash
# A damaged program or library is refused, but a damaged ELF file that is not executable is packed as data.
source "$(dirname "$0")/../../support/lib.sh"

answering lib/libanswer.so 1
asking tests/a_test 1 -Llib -lanswer -Wl,-rpath,"$PWD/lib"
for size in 10 100 5000; do
  head -c "$size" tests/a_test >tests/cut_test
  chmod +x tests/cut_test
  refused 1 'broken ELF' --tests tests
  mentions tests/cut_test 'broken ELF'
done
chmod -x tests/cut_test
cp tests/cut_test tests/test_fixture.bin
pack tests -o fine
mentions cut_test 'not run' 'broken ELF'
lacks test_fixture.bin

truncate -s 3000 lib/libanswer.so
refused 1 'broken ELF' --tests tests
mentions lib/libanswer.so 'broken ELF'
