# shellcheck shell=bash disable=SC2154
# The part of scripts/bench that runs D, which is S with many small files.
source "$root/scripts/lib/workloads.sh"

list_times() { find "$1" -printf '%T@'; }

# add NAME ONE OTHER: the times of NAME are those of ONE and OTHER, added turn by turn.
add() { paste "times/$2" "times/$3" | awk '{ print $1 + $2 }' >"times/$1"; }

for size in 10000 100000; do
  say "Running D with $size files"
  cp -r S "D$size"
  for ((folder = 1; folder <= size / 1000; folder++)); do
    mkdir "D$size/$folder"
    seq "${folder}000000" "${folder}099999" | split -l 100 -a 3 - "D$size/$folder/small-"
  done
  kpack bundle --tests "D$size" -o "D$size.bundle" >/dev/null
  measure "D$size-first" "./D$size.bundle"
  ./S.bundle >/dev/null
  sync
  for ((round = 0; round < rounds; round++)); do
    measure "D$size-warm" "./D$size.bundle"
    measure "D$size-find" list_times "D$size"
    measure "D$size-S" ./S.bundle
  done
  add "D$size-limit" "D$size-find" "D$size-S"
  row "D with ${size%000},000 files, warm run" "D$size-warm" "\`find -printf %T@\` over them, and S's warm run" "D$size-limit"
  row "D with ${size%000},000 files, warm run" "D$size-warm" 'its first run' "D$size-first"
  rm -rf "D$size" "D$size.bundle"
done
kpack cache clear >/dev/null
