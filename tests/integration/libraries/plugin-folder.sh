#!/usr/bin/env bash
# A library finds its folder of plugins at the old path, after --trace or --data.
source "$(dirname "$0")/../../support/lib.sh"

need_hosts glibc-2.28
library prefix/lib/libstore.so "#include <glob.h>
  int answer(void) {
    glob_t found;
    int loaded = 0;
    if (glob(\"$PWD/prefix/lib/plugins/*\", 0, NULL, &found)) return 0;
    for (int i = 0; i < found.gl_pathc; ++i) loaded += dlopen(found.gl_pathv[i], RTLD_NOW) ? 10 : 1;
    return loaded;
  }"
answering prefix/lib/plugins/libsqueeze.so 0
echo text >prefix/lib/plugins/README
asking tests/a_test 11 prefix/lib/libstore.so -Wl,-rpath,"$PWD/prefix/lib"
pack tests --trace -o traced
pack tests --data prefix/lib/plugins -o given
for bundle in traced given; do exits 0 on_host glibc-2.28 "./$bundle"; done
