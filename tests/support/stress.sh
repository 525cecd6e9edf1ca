# shellcheck shell=bash disable=SC2154
# Sourced after lib.sh by the stress tests, for which it packs ./gpu-tests. They are brief, unless
# scripts/stress runs them.
RANDOM=${KPACK_SEED:-1}

# amount BRIEF FULL
amount() { if [[ ${KPACK_STRESS:-} ]]; then echo "$2"; else echo "$1"; fi; }

# Its tests check a library, a small file, and a file of several frames.
answering lib/libanswer.so 1
asking tests/library_test 1 lib/libanswer.so -Wl,-rpath,"$PWD/lib"
seq 1000000 >tests/large
seq 100 >tests/small
(cd tests && cksum large small >sums)
script tests/data_test 'cksum large small | cmp - sums'
pack tests
export all_pass='2 passed, 0 failed, 0 skipped'
