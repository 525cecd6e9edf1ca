#!/usr/bin/env bash
# Runs spoil their trees and are killed at random moments, side by side. No run sees another's files, and a run that
# should fail never passes on what another run has left.
source "$(dirname "$0")/../support/lib.sh"

source "$root/tests/support/stress.sh"

mkdir -p spoiling/data/{a,b}
for name in {a,b}/{1..8}; do seq "${#name}${name#*/}" >"spoiling/data/$name"; done
seq 400000 >spoiling/data/large
ln -s a/1 spoiling/data/link
cp "$root/tests/stress/spoiler.c" .
gcc -O1 spoiler.c -o spoiling/spoiler_test
export CLEAN SIGHTINGS=$PWD/sightings
CLEAN=$(cd spoiling && ./spoiler_test describe)
pack spoiling -o spoiler
SEED=0 exits 0 ./spoiler
start=${EPOCHREALTIME/[.,]/}
SEED=0 exits 0 ./spoiler
lanes=3 moment=$((3 * (${EPOCHREALTIME/[.,]/} - start)))

# Each run spoils its tree, and so is one fault. A run with MUST_FAIL passes only if it finds a spoilt file.
lane() {
  local run status kills=0 dirty_kills=0 runs
  runs=$(amount 25 2400)
  RANDOM=$((${KPACK_SEED:-1} * lanes + $1))
  for ((run = 0; run < runs; run++)); do
    status=0
    export SEED=$RANDOM SPOILT=$PWD/spoilt-$1-$run
    case $((RANDOM % 4)) in
      0) ./spoiler >"log-$1" 2>&1 || fail "seed $SEED: $(cat "log-$1")" ;;
      1)
        MUST_FAIL=1 ./spoiler >"log-$1" 2>&1 || status=$?
        ((status == 1)) || fail "seed $SEED: a run that must fail exited $status: $(cat "log-$1")"
        ;;
      *)
        LINGER=$moment ./spoiler >"log-$1" 2>&1 &
        sleep "$((RANDOM * 2 * moment / 32768))e-6"
        { kill -KILL $! || true && wait $! || status=$?; } 2>/dev/null
        ((status == 0 || status == 137)) || fail "seed $SEED: exit $status: $(cat "log-$1")"
        if ((status == 137)); then ((++kills)); fi
        if ((status == 137)) && [[ -e $SPOILT ]]; then ((++dirty_kills)); fi
        ;;
    esac
  done
  echo "$runs $kills $dirty_kills" >"counts-$1"
}
pids=()
for ((number = 0; number < lanes; number++)); do
  lane "$number" &
  pids+=($!)
done
for pid in "${pids[@]}"; do wait "$pid"; done
absent "$SIGHTINGS"
SEED=0 exits 0 ./spoiler
(cd spoiling && SEED=1 ./spoiler_test && SEED=1 exits 1 ./spoiler_test && test -s "$SIGHTINGS")
awk '{ runs += $1; kills += $2; dirty += $3 }
  END { print runs " runs spoilt their trees or were killed: " kills " kills, " dirty " of which left a dirty tree. No run saw a spoilt file." }' counts-*
