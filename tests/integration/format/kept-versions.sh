#!/usr/bin/env bash
# What each format version has stored still opens whole, and no field of its JSON has gone.
source "$(dirname "$0")/../../support/lib.sh"

fields() { jq -r 'paths as $p | "\($p | map(if type == "number" then 0 else . end)) \(getpath($p) | type)"' "$@" | sort -u; }

for kept in "$root"/tests/compatibility/*; do
  cp -a "$kept" .
  cd "${kept##*/}" || exit
  exits 0 kpack verify bundle
  exits 0 kpack extract bundle files
  diff -r --no-dereference tests files/root
  exits 0 kpack inspect --json bundle
  jq -e --slurpfile old inspect.json 'contains($old[0])' "$out"

  exits 0 kpack validate
  cp bundle gpu-tests
  exits 0 kpack bundle
  passes 1 --profile smoke
  exits 1 ./gpu-tests --json new.json
  same "$(comm -23 <(fields report.json) <(fields new.json))" ''
  same "$(jq -c '.tests | map([.id, .outcome])' new.json)" "$(jq -c '.tests | map([.id, .outcome])' report.json)"
  cd ..
done

# A later layout of the cache is not ours to touch.
install -D /dev/null "$KPACK_CACHE_DIR/v2/objects/later"
KPACK_CACHE_SIZE=0 exits 0 kpack cache clear
test -e "$KPACK_CACHE_DIR/v2/objects/later"
