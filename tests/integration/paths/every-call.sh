#!/usr/bin/env bash
# The redirector has each of libc's functions that take a path, and works in an ASan program.
source "$(dirname "$0")/../../support/project.sh"

need_hosts glibc-2.17 glibc-2.41
mkdir -p tests/data
echo text >tests/data/file
ln -s file tests/data/link
# shellcheck disable=SC2016 # The script expands them.
script tests/data/check 'test -f "$1" -a -f "$INPUT"'
compile() { gcc -O1 -Wall -Werror -Wno-nonnull "-DOLD=\"$PWD/tests\"" -o tests/calls_test "$root/tests/fixtures/path_calls.c" "$@"; }
exported() { nm -D --defined-only "$KPACK_BUILD/launcher/loader/kpack_redirector.so" | awk '{ print $3 }' | LC_ALL=C sort; }
worked() { grep -xE '[_a-z0-9]+' "$out" | LC_ALL=C sort; }

compile
pack tests
compile -fsanitize=address
pack tests -o asan --env ASAN_OPTIONS=detect_leaks=0
rm -r tests
for host in glibc-2.17 glibc-2.41; do
  exits 0 on_host $host ./gpu-tests -s
  diff <(exported) <(worked) || fail "some calls do not work on $host"
done
KPACK_NO_NAMESPACE=1 exits 0 ./asan -s
diff <(exported) <(worked) || fail 'some calls do not work under ASan'
