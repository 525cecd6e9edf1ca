# shellcheck shell=bash disable=SC2154
# The part of scripts/bench that packs and starts workloads S and L.
source "$root/scripts/lib/workloads.sh"
install_packages rsync

tar_and_zstd() { tar -c files | zstd -q -f -T"$(nproc)" -3 -o files.tar.zst; }

# first_runs NAME SECONDS: a virtual machine writes much faster into memory that was just freed.
first_runs() {
  sync && rm -rf cache && sleep "$2"
  measure "$1-first" ./L.bundle
  sync && rm -rf pruned-cache && sleep "$2"
  KPACK_CACHE_DIR=$scratch/pruned-cache measure "$1-pruned-first" ./L-pruned.bundle
  sync && rm -rf copy && sleep "$2"
  measure "$1-copy" copy_and_run
}

copy_and_run() {
  cp -r files copy
  (cd copy/root && run_unpacked "$scratch/copy")
}

# Stands for a new commit. It changes one byte that the program does not use.
change_one_test() { printf x >>L/reference_test; }

say "Packing"
for ((round = 0; round < rounds; round++)); do
  rm -f L.bundle && sync
  measure_memory L-pack kpack bundle --tests L -o L.bundle
  change_one_test && sync
  measure L-repack kpack bundle --tests L -o L.bundle
  rm -f L-pruned.bundle && sync
  measure_memory L-pruned-pack kpack bundle --tests L --arch sm_90 --prune -o L-pruned.bundle
  rm -f files.tar.zst && sync
  measure L-tar tar_and_zstd
  rm -f written && sync
  measure L-write dd if=L.bundle of=written bs=4M conv=fsync status=none
done

say "First runs"
first_runs unused 0 # So that there is something to free.
for ((round = 0; round < rounds; round++)); do first_runs L 0; done
for ((round = 0; round < few_rounds; round++)); do first_runs idle 4; done

say "New bundles"
for ((round = 0; round < rounds; round++)); do
  cp L.bundle sent.bundle
  change_one_test
  kpack bundle --tests L -o L.bundle >/dev/null
  sync
  measure L-new ./L.bundle
  measure L-again ./L.bundle
done
sent=$(rsync --no-whole-file --ignore-times --stats L.bundle sent.bundle | sed -n 's/^Total bytes sent: //p' | tr -cd 0-9)

say "Warm runs"
./S.bundle >/dev/null
write_kpack_toml 'gpus = "none"'
kpack bundle --tests S -o S-no-probe.bundle >/dev/null
rm kpack.toml
sync
for name in S L; do
  cd "$name" || exit
  for ((round = 0; round < 5 * rounds; round++)); do
    measure "$name-warm" "../$name.bundle"
    measure "$name-plain" ./reference_test
    [[ $name == L ]] || continue
    measure L-plain-copy run_unpacked "$scratch/copy"
  done
  cd ..
done
for ((round = 0; round < 5 * rounds; round++)); do
  STANDIN_GPUS=90 LD_LIBRARY_PATH=$KPACK_BUILD/tests/fixtures/driver measure S-probe ./S.bundle
  STANDIN_GPUS=90 LD_LIBRARY_PATH=$KPACK_BUILD/tests/fixtures/driver measure S-no-probe ./S-no-probe.bundle
done

row 'L, pack' L-pack "\`tar \\\\| zstd -T$(nproc) -3\`" L-tar
row 'L pruned for sm_90, pack' L-pruned-pack "\`tar \\\\| zstd -T$(nproc) -3\`" L-tar
row 'L, repack after one test changed' L-repack 'a full pack' L-pack
row 'L, repack after one test changed' L-repack "\`dd conv=fsync\` of the bundle" L-write
row 'L, first run' L-first "\`cp -r\`, and a run of the copy" L-copy
row 'L, first run after four idle seconds' idle-first "\`cp -r\`, and a run of the copy" idle-copy
row 'L pruned for sm_90, first run' L-pruned-first "\`cp -r\` of L, and a run of the copy" L-copy
row 'L pruned for sm_90, first run after four idle seconds' idle-pruned-first "\`cp -r\` of L, and a run of the copy" idle-copy
row 'L, first run after one test changed' L-new 'a warm run' L-again
row 'L, warm run' L-warm 'the program, in place' L-plain
row 'L, warm run' L-warm 'the program, on the copied libraries' L-plain-copy
row 'S, warm run' S-warm 'the program, in place' S-plain
row "S, warm run with a stand-in driver's probe" S-probe 'the same with no probe' S-no-probe
remark "Packing L peaks at $(peak L-pack) MiB. L is $(megabytes files) MB, its bundle $(megabytes L.bundle) MB," \
  "and its .tar.zst $(megabytes files.tar.zst) MB. The launcher is $(stat -c %s "$KPACK_BUILD/launcher/kpack_launcher") bytes."
remark "Pruned for sm_90, L's bundle is $(megabytes L-pruned.bundle) MB, which is" \
  "$(stat -c %s L-pruned.bundle L.bundle | xargs | awk '{ printf "%.3f", $1 / $2 }') times the full bundle." \
  "Packing it peaks at $(peak L-pruned-pack) MiB."
remark "After one test changed, rsync sends $sent bytes of L's bundle."
rm -rf L-pruned.bundle pruned-cache copy written sent.bundle files.tar.zst
