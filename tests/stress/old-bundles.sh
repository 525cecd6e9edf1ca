#!/usr/bin/env bash
# Bundles of the first release and of today share one cache, side by side, while both releases empty it.
#
# The first release is built from git's history, once. KPACK_OLD names another old kpack.
source "$(dirname "$0")/../support/lib.sh"

source "$root/tests/support/stress.sh"

release=4b0861c
old=${KPACK_OLD:-$KPACK_DEV_CACHE/kpack-$release}
if [[ ! -x $old ]]; then
  mkdir source
  git -C "$root" archive "$release" | tar -x -C source
  cmake -S source -B source/build -G Ninja -DKPACK_TESTS=OFF -DKPACK_SAMPLES=OFF >/dev/null
  cmake --build source/build --target kpack --parallel "$(nproc)" >/dev/null
  cp source/build/bin/kpack "$old"
fi

script tests/spoils_test 'test ! -e made; grep -qx clean spoilt; touch made; echo dirty >spoilt'
echo clean >tests/spoilt
pack tests -o new.bundle
exits 0 "$old" bundle --tests tests -o old.bundle
rm -r lib
all_pass='3 passed, 0 failed, 0 skipped'

objects() { find "$KPACK_CACHE_DIR/v1/objects" -type f -printf '%i %f\n' | sort; }
for bundle in old new; do exits 0 "./$bundle.bundle"; done
before=$(objects)
for bundle in old new old new; do
  exits 0 "./$bundle.bundle"
  ends_with "$all_pass"
  same "$(objects)" "$before"
done
shared=$(find "$KPACK_CACHE_DIR/v1/objects" -type f -links +2 | wc -l)
((shared > 0)) || fail 'the two bundles share no library'

tidy() {
  until [[ -e stop ]]; do
    # The old `cache clear` could remove a history that an old bundle was writing, with no new bundle involved.
    KPACK_CACHE_SIZE=0 "$old" cache prune && sleep 0.2 && kpack cache clear && sleep 0.2
  done
}
tidy >tidied 2>&1 &
tidier=$! rounds=50
for ((round = 0; round < rounds; round++)); do
  runs=()
  for name in {old,new}-{1..4}; do
    "./${name%-*}.bundle" >"log-$name" 2>&1 &
    runs+=($!)
  done
  for run in "${runs[@]}"; do wait "$run" || fail "$(cat log-*)"; done
  same "$(tail -qn 1 log-* | sort -u)" "$all_pass"
  exits 1 grep warning log-*
done
touch stop
wait "$tidier" || fail "$(tail tidied)"
exits 0 kpack cache clear
silent find "$KPACK_CACHE_DIR" -type f -size +0
echo "$((rounds * 8)) runs of old and new bundles passed in one cache, beside $(grep -c removed tidied) prunes; they shared $shared files"
