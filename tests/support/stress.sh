# shellcheck shell=bash disable=SC2154
# Sourced after lib.sh by the stress tests. It packs the ./gpu-tests that they share.
RANDOM=${KPACK_SEED:-1}

# amount BRIEF FULL: prints FULL under scripts/stress, and BRIEF in an ordinary test run.
amount() { if [[ ${KPACK_STRESS:-} ]]; then echo "$2"; else echo "$1"; fi; }

# The bundle's tests check a library, a small file, and a file that spans several compressed frames.
answering lib/libanswer.so 1
asking tests/library_test 1 lib/libanswer.so -Wl,-rpath,"$PWD/lib"
seq 1000000 >tests/large
seq 100 >tests/small
(cd tests && cksum large small >sums)
script tests/data_test 'cksum large small | cmp - sums'
pack tests
export all_pass='2 passed, 0 failed, 0 skipped'
