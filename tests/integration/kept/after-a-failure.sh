#!/usr/bin/env bash
# A failed test's files are kept as they were when it ended, apart from other tests' files. A green run keeps nothing.
# shellcheck disable=SC2016 # The tests' shell expands them.
source "$(dirname "$0")/../../support/lib.sh"

# The naps keep each write clear of the other tests, on a file system whose clock advances in steps.
step() { script "tests/$1" "sleep 0.03; $2; sleep 0.03; exit $3"; }
step a_test 'echo a >early.txt; mkdir __pycache__; touch __pycache__/a.pyc' 0
step b_test 'echo b >mismatch.ppm; echo b >>input; cp -p spare old; echo b >"$KPACK_OUTPUT_DIR/plot"' 1
step c_test 'grep b mismatch.ppm; echo c >mismatch.ppm' 1
step d_test 'rm mismatch.ppm; echo d >late.txt' 0
step flaky_test 'mkdir once || exit 0; echo first >once/why' 1
echo packed | tee tests/input >tests/spare
head -c 2000000 /dev/urandom >tests/weights
pack tests
export LC_ALL=C
contents() { (cd "$1" && grep -r '' . | sort | xargs); }

passes 1 a_test
absent "$KPACK_CACHE_DIR/v1/kept"

exits 1 ./gpu-tests --deselect flaky_test
kept=$(echo "$KPACK_CACHE_DIR"/v1/kept/*)
same "$(contents "$kept")" "$(echo ./a_test/early.txt:a ./b_test/{input:b,input:packed,mismatch.ppm:b,old:packed,output/plot:b} \
  ./c_test/mismatch.ppm:c ./d_test/late.txt:d)"
same "$(stat -c %a "$kept")" 700
rm -r "$kept"

exits 0 ./gpu-tests flaky_test --retries 1
same "$(contents "$KPACK_CACHE_DIR"/v1/kept/*)" ./flaky_test/once/why:first

# A second run adds to the folder of --output-dir, which is KPACK_OUTPUT_DIR itself.
for _ in 1 2; do exits 1 ./gpu-tests b_test --output-dir out; done
same "$(echo out/files/*/mismatch.ppm out/pl*)" 'out/files/b_test-2/mismatch.ppm out/files/b_test/mismatch.ppm out/plot'

mkdir tmp
KPACK_CACHE_DIR=tmp exits 1 ./gpu-tests b_test --no-cache
same "$(cat tmp/kpack-kept-*/b_test/mismatch.ppm)" b
KPACK_CACHE_DIR=tmp exits 0 kpack cache clear
silent ls -A tmp
