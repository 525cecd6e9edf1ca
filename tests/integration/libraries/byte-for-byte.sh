#!/usr/bin/env bash
# Libraries arrive unchanged, in their layout, with their links.
source "$(dirname "$0")/../../support/lib.sh"

# shellcheck disable=SC2016 # The shell of system() expands them.
library lib/libanswer.so.1.2.3 'int answer(void) {
    Dl_info self; char command[9000];
    dladdr(answer, &self);
    sprintf(command, "f=%s; cmp $f $ORIGINAL && test -L $f -a -f ${f%%/*}/../plugins/libside.so", self.dli_fname);
    return system(command);
  }' -Wl,-soname,libanswer.so.1
head -c 9000000 /dev/urandom >>lib/libanswer.so.1.2.3
ln -s libanswer.so.1.2.3 lib/libanswer.so.1
library plugins/libside.so 'int x;'
asking tests/a_test 0 lib/libanswer.so.1 -Wl,-rpath,"$PWD/lib"
pack tests --lib plugins/libside.so
mv lib moved
rm -r plugins
ORIGINAL=$PWD/moved/libanswer.so.1 passes 1
