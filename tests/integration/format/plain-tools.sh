#!/usr/bin/env bash
# The command in docs/format.md opens a bundle with tail, zstd and tar.
source "$(dirname "$0")/../../support/lib.sh"

need zstd
gtest 'tests/süite' 'A.B pass'
head -c 9000000 /dev/urandom >tests/large
touch tests/empty
ln -s large tests/link
pack tests
exits 0 kpack extract gpu-tests by-kpack
diff -r --no-dereference tests by-kpack/root

exits 0 bash -o pipefail -ec "$(grep -F 'tail -c' "$root/docs/format.md" | head -n 1)"
same "$(wc -l <"$err")" 2 # A remark on each name that is not ASCII, and on no other.
diff -r --no-dereference by-kpack unpacked
exits 0 ./gpu-tests --extract by-itself
diff -r --no-dereference by-kpack by-itself
exits 4 ./gpu-tests --extract tests
mentions tests ' not ' empty
