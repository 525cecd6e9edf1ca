# shellcheck shell=bash disable=SC2154
# The part of scripts/bench that packs and starts workloads S and L.
command -v nvcc >/dev/null || die "workloads S and L need nvcc, cuBLAS and cuRAND"
cuda=$(dirname "$(dirname "$(realpath "$(command -v nvcc)")")")

# workload NAME LIBRARY...
workload() {
  mkdir "$1"
  g++ -O2 -std=c++20 -I"$root/samples" "$root"/samples/{cpu/reference_test,common/reference}.cpp \
    -o "$1/reference_test" -lgtest -lgtest_main \
    -L"$cuda/lib64" -Wl,-rpath,"$cuda/lib64" -Wl,--no-as-needed "${@:2}"
  cp -r "$root/samples/cpu/data" "$1/"
  kpack bundle --tests "$1" -o "$1.bundle" >/dev/null
}

copy_and_run() {
  measure L-copy cp -r files copy
  (cd copy/root && LD_LIBRARY_PATH=$copied_libraries measure L-copy-run ./reference_test)
}

tar_and_zstd() { tar -c files | zstd -q -f -T"$(nproc)" -3 -o files.tar.zst; }

say "Building the workloads"
workload S -lcudart
workload L -lcudart -lcublas -lcublasLt -lcurand
kpack extract L.bundle files >/dev/null
copied_libraries=$(dirname "$(find files -name 'libcublas.so*' | head -n 1)")
copied_libraries=$scratch/copy/${copied_libraries#files/}

say "Packing"
for ((round = 0; round < rounds; round++)); do
  rm -f L.bundle && sync
  measure L-pack /usr/bin/time -f %M -a -o times/L-memory kpack bundle --tests L -o L.bundle
  rm -f files.tar.zst && sync
  measure L-tar tar_and_zstd
done

# A virtual machine writes much faster into memory that was just freed, so each tool is given that.
say "First runs"
for ((round = 0; round <= rounds; round++)); do
  sync && rm -rf cache
  measure L-first ./L.bundle
  sync && rm -rf copy
  copy_and_run
  ((round > 0)) || rm times/L-{first,copy,copy-run} # Nothing was there to free.
done
paste times/L-copy times/L-copy-run | awk '{ print $1 + $2 }' >times/L-copy-both

say "Warm runs"
./S.bundle >/dev/null
sync
for name in S L; do
  cd "$name" || exit
  for ((round = 0; round < 5 * rounds; round++)); do
    measure "$name-warm" "../$name.bundle"
    measure "$name-plain" ./reference_test
    [[ $name == S ]] || LD_LIBRARY_PATH=$copied_libraries measure L-plain-copy ./reference_test
  done
  cd ..
done

heading
row 'L, pack' L-pack "\`tar \\\\| zstd -T$(nproc) -3\`" L-tar
row 'L, first run' L-first "\`cp -r\`" L-copy
row 'L, first run' L-first "\`cp -r\`, and a run of the copy" L-copy-both
row 'L, warm run' L-warm 'the program, in place' L-plain
row 'L, warm run' L-warm 'the program, on the copied libraries' L-plain-copy
row 'S, warm run' S-warm 'the program, in place' S-plain
echo
echo "Packing L peaked at $(($(sort -n times/L-memory | tail -n 1) / 1024)) MiB."
echo "L is $(($(du -sb files | cut -f 1) / 1000000)) MB. Its bundle is $(($(stat -c %s L.bundle) / 1000000)) MB," \
  "and its .tar.zst $(($(stat -c %s files.tar.zst) / 1000000)) MB."
