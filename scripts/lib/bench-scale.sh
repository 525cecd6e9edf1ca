# shellcheck shell=bash disable=SC2154
# The part of scripts/bench that shows how packing and unpacking grow. It needs about 25 GB of disk.
source "$root/scripts/lib/workloads.sh"

largest=$(find files -type f -printf '%s %p\n' | sort -n | tail -n 1 | cut -d ' ' -f 2-)

# large_case NAME TENTHS: each tenth is 700 MB of cuBLAS, rotated so that no two are alike, and
# 10,000 small files.
large_case() {
  local tenth
  cp -r S "$1"
  for ((tenth = 1; tenth <= $2; tenth++)); do
    mkdir "$1/$tenth"
    head -c 700000000 <(tail -c "+$((tenth * 1000))" "$largest" && cat "$largest") >"$1/$tenth/large"
    chmod a-w "$1/$tenth/large"
    seq "${tenth}0000000" "${tenth}0999999" | split -l 100 -a 4 - "$1/$tenth/small-"
  done
}

say "Making the ten-times case"
large_case tenth 1
large_case whole 10
for ((round = 0; round < (rounds + 7) / 8; round++)); do
  for size in tenth whole; do
    rm -rf "$size.bundle" cache && sync
    measure_memory "$size-pack" kpack bundle --tests "$size" -o "$size.bundle"
    measure_memory "$size-first" "./$size.bundle"
    sync
    measure "$size-warm" "./$size.bundle"
  done
done
row 'Ten-times case, pack' whole-pack 'a tenth of it' tenth-pack
row 'Ten-times case, first run' whole-first 'a tenth of it' tenth-first
row 'Ten-times case, warm run' whole-warm 'a tenth of it' tenth-warm
remark "The ten-times case peaks at $(peak whole-pack) MiB to pack, and $(peak whole-first) MiB to run."
rm -rf tenth whole tenth.bundle whole.bundle cache
